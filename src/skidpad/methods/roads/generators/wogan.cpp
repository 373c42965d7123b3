// WOGAN (Peltomäki, Spencer and Porres; entered by Winsten and Porres, 2023): a GAN learns to
// imitate the fittest tests so far, and an analyser picks among what it generates.

#include <algorithm>
#include <deque>
#include <map>

#include "skidpad/methods/roads/generator.h"
#include "skidpad/methods/roads/generators/wogan_networks.h"
#include "skidpad/stats/classification.h"

namespace skidpad {
namespace {

using wogan::kGenes;
using Genes = std::array<float, kGenes>;

constexpr double kMaxCurvature = 0.07;
constexpr int kBins = 10;
constexpr std::size_t kTestsAnUpdate = 3;
constexpr double kTarget = 0.95;

std::vector<Vec2> Decode(const Genes& genes, double map_size_m) {
  constexpr double kStepM = 15;
  std::vector<Vec2> points{{map_size_m / 2, map_size_m / 2}};
  double heading_rad = kPi / 2 + kPi * genes[0];
  for (int i = 0; i + 1 < kGenes; ++i) {
    if (i > 0) heading_rad += kStepM / 2 * kMaxCurvature * (genes[i] + genes[i + 1]);
    points.push_back(points.back() + Direction(heading_rad) * kStepM);
  }
  return points;
}

Genes RandomGenes(Rng& rng) {
  Genes genes{};
  for (int i = 0; i < kGenes; ++i) {
    genes[i] = static_cast<float>(i < 2 ? rng.Uniform(-1, 1)
                                        : genes[i - 1] + rng.Uniform(-0.05, 0.05) / kMaxCurvature);
  }
  return genes;
}

int BinOf(float fitness) { return std::min(static_cast<int>(fitness * kBins), kBins - 1); }

class Wogan final : public RoadGenerator {
 public:
  explicit Wogan(const GeneratorTask& task)
      : task_(task), random_tests_(std::max<std::size_t>(2, task.simulations / 4)) {}

  std::vector<RoadTest> Propose(Rng& rng) override {
    if (fitness_.size() < random_tests_) {
      waiting_.resize(std::min<std::size_t>(32, random_tests_ - fitness_.size()));
      for (Genes& genes : waiting_) genes = RandomGenes(rng);
    } else {
      if (!networks_ || fitness_.size() >= trained_on_ + kTestsAnUpdate) Train(rng);
      waiting_.push_back(Choose(rng));
    }
    std::vector<RoadTest> batch(waiting_.size());
    for (std::size_t i = 0; i < batch.size(); ++i)
      batch[i] = task_.Test(Decode(waiting_[i], task_.domain.map_size_m), rng);
    return batch;
  }

  void Observe(const RoadTest& /*road*/, const RoadResult& result) override {
    if (result.WasDriven()) {
      tests_.Append(waiting_.front());
      fitness_.push_back(
          static_cast<float>(0.75 * result.max_oob_share +
                             0.25 * std::clamp(2 - result.lane_position.least_m, 0.0, 4.0) / 4));
      pool_.clear();
      target_ = kTarget;
    }
    waiting_.pop_front();
  }

 private:
  void Train(Rng& rng) {
    const bool first = !networks_;
    if (first) networks_.emplace(rng);
    networks_->TrainAnalyser(tests_, fitness_, first ? 20 : 10);
    for (int round = 0; round < 3; ++round)
      networks_->TrainGan(DrawBatch(first ? 0 : kTestsAnUpdate, rng), rng);
    trained_on_ = fitness_.size();
    unseen_ = {};
  }

  // Ever more from the fittest bins, as the budget is spent.
  learn::Matrix DrawBatch(std::size_t newest, Rng& rng) const {
    const auto after_random = [&](std::size_t count) {
      return std::max(1.0, static_cast<double>(count) - static_cast<double>(random_tests_));
    };
    const double shift =
        3 * std::min(1.0, after_random(fitness_.size()) / after_random(task_.simulations));
    std::vector<double> weights(BinOf(std::ranges::max(fitness_)) + 1);
    for (int bin = 0; bin < std::ssize(weights); ++bin)
      weights[bin] = Sigmoid((bin + 0.5) / kBins - 0.5 - shift);

    learn::Matrix batch;
    std::array<std::vector<std::size_t>, kBins> bins;
    for (std::size_t i = 0; i < fitness_.size(); ++i) {
      const int bin = BinOf(fitness_[i]);
      if (i + newest >= fitness_.size() && std::cmp_greater_equal(bin, rng.Weighted(weights))) {
        batch.Append(tests_[i]);
      } else {
        bins[bin].push_back(i);
      }
    }
    while (batch.rows() < std::min<std::size_t>(32, random_tests_)) {
      std::size_t bin = rng.Weighted(weights);
      while (bins[bin].empty()) bin = (bin + kBins - 1) % kBins;
      std::swap(bins[bin].back(), bins[bin][rng.Index(bins[bin].size())]);
      batch.Append(tests_[bins[bin].back()]);
      bins[bin].pop_back();
    }
    return batch;
  }

  Genes Choose(Rng& rng) {
    for (;; target_ *= kTarget) {
      if (unseen_.empty()) Generate(rng);
      pool_.insert(unseen_.back());
      unseen_.pop_back();
      if (pool_.rbegin()->first >= target_) return pool_.extract(std::prev(pool_.end())).mapped();
    }
  }

  // Many at once, which is the same while the networks do not change.
  void Generate(Rng& rng) {
    const learn::Matrix candidates = networks_->Generate(64, rng);
    const std::vector<float> predictions = networks_->Predict(candidates);
    unseen_.resize(predictions.size());
    for (std::size_t i = 0; i < unseen_.size(); ++i) {
      if (std::isnan(predictions[i])) throw std::runtime_error("WOGAN's networks have diverged");
      unseen_[i].first = predictions[i];
      std::ranges::copy(candidates[i], unseen_[i].second.begin());
    }
  }

  GeneratorTask task_;
  std::size_t random_tests_;
  std::deque<Genes> waiting_;
  learn::Matrix tests_;
  std::vector<float> fitness_;
  std::optional<wogan::Networks> networks_;
  std::size_t trained_on_ = 0;
  std::vector<std::pair<float, Genes>> unseen_;
  std::multimap<float, Genes> pool_;  // By predicted fitness.
  double target_ = kTarget;
};

}  // namespace

std::unique_ptr<RoadGenerator> MakeWogan(const GeneratorTask& task) {
  return std::make_unique<Wogan>(task);
}

}  // namespace skidpad
