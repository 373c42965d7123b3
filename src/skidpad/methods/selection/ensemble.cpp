// The default selector. It fits the planner to the history and drives each road with it. Boosted
// trees read those drives and the road's shape, and networks read its curvature.

#include <numeric>

#include "skidpad/base/order.h"
#include "skidpad/base/parallel.h"
#include "skidpad/drivers/calibration.h"
#include "skidpad/learn/boosted_trees.h"
#include "skidpad/methods/selection/makers.h"
#include "skidpad/methods/selection/near_duplicates.h"
#include "skidpad/methods/selection/profile_network.h"
#include "skidpad/stats/classification.h"
#include "skidpad/stats/summary.h"

namespace skidpad::selection {
namespace {

constexpr int kNetworks = 4;
constexpr double kNetworksWeight = 0.55;
constexpr double kTreesWeight = 1 - kNetworksWeight;
constexpr std::array kTreeRecipes{
    "num_leaves=6 learning_rate=0.0625 min_data_in_leaf=10 feature_fraction=0.3 "
    "bagging_fraction=0.7 bagging_freq=1 lambda_l2=3 max_bin=63",
    "extra_trees=true num_leaves=12 learning_rate=0.075 min_data_in_leaf=5 feature_fraction=0.5 "
    "lambda_l2=3 max_bin=63"};
constexpr int kTrees = 100;
// Below this many of either verdict, a history only shifts the simulator's odds.
constexpr double kLeastOfAClass = 5;
constexpr std::size_t kChunk = 128;
constexpr const char* kOneDrive = "one_drive";

learn::Matrix FeaturesOf(std::span<const RoadSignals> roads) {
  learn::Matrix features;
  for (const RoadSignals& road : roads) features.Append(road.features);
  return features;
}

double SimulatorLogit(const RoadSignals& road) { return 2 * std::asinh(road.excess_m); }

// What to add to the simulator's logits to give the history's rate, shrunk towards 0.
double FitShift(std::span<const RoadSignals> roads, double failures) {
  Interval shift{-10, 10};
  for (int halving = 0; halving < 30; ++halving) {
    const double middle = (shift.low + shift.high) / 2;
    double expected = middle / 2;
    for (const RoadSignals& road : roads) expected += Sigmoid(SimulatorLogit(road) + middle);
    (expected > failures ? shift.high : shift.low) = middle;
  }
  return (shift.low + shift.high) / 2;
}

PlannerTuning FitPlanner(Roads history, const SelectorOptions& options) {
  constexpr std::size_t kMostRoads = 2000;
  constexpr double kLongestM = 2000;  // Longer roads would take the fit's whole time.
  RecordingSet set{.domain = options.domain};
  for (const std::size_t i : Rng(options.seed, "sample").Permutation(history.size())) {
    if (set.recordings.size() == kMostRoads) break;
    auto road = std::make_shared<const Road>(history[i]->points, options.domain.rules);
    if (road->length_m() <= kLongestM)
      set.recordings.push_back({std::move(road), *history[i]->failed});
  }
  if (set.recordings.empty()) return *options.subject->planner;
  return CalibratePlanner({&set, 1}, {.start = *options.subject->planner,
                                      .generations = 28,
                                      .population = 12,
                                      .roads_a_set = 128,
                                      .step = 0.07,
                                      .seed = options.seed,
                                      .threads = options.threads});
}

class Ensemble final : public Selector {
 public:
  Ensemble(Roads history, const SelectorOptions& options) : options_(options) {
    const std::vector<bool> failed = VerdictsOf(history);
    const auto failures = static_cast<double>(std::count(failed.begin(), failed.end(), true));
    const double fewer = std::min(failures, static_cast<double>(failed.size()) - failures);
    const bool learns = fewer >= kLeastOfAClass;
    if (options.subject->planner)
      rehearsal_ = Rehearsal{learns ? FitPlanner(history, options) : *options.subject->planner};
    const std::vector<RoadSignals> roads =
        ByChunk(history, [&](Roads chunk) { return ReadSignals(chunk, rehearsal_, options); });
    shift_ = FitShift(roads, failures);
    if (!learns) return;
    simulator_weight_ = 20 / (20 + fewer);
    std::vector<std::optional<ProfileNetwork>> networks(kNetworks);
    ParallelFor(
        kNetworks + 1, options.threads,
        [&](std::size_t member) {
          const std::uint64_t seed = Rng(options.seed, "member", member).Seed();
          if (member < kNetworks) {
            networks[member].emplace(roads, failed, seed);
            return;
          }
          for (const char* recipe : kTreeRecipes)
            trees_.emplace_back(FeaturesOf(roads), failed, kTrees, recipe, seed);
        },
        [](std::size_t) { return true; });
    for (const auto& network : networks) networks_.push_back(*network);
  }

  Ensemble(const nn::Safetensors& file, SelectorOptions options) : options_(std::move(options)) {
    if (file.metadata.contains("planner"))
      rehearsal_ = Rehearsal{ParsePlannerTuning(SavedText(file, "planner"), "its planner"),
                             !file.metadata.contains(kOneDrive)};
    const auto blend = file.tensors.find("blend");
    if (blend == file.tensors.end() || blend->second.shape != nn::Shape{2})
      throw InputError("its 'blend' is missing");
    shift_ = nn::ToFloats(blend->second)[0];
    simulator_weight_ = nn::ToFloats(blend->second)[1];
    if (simulator_weight_ == 1) return;
    for (std::size_t i = 0; i < kTreeRecipes.size(); ++i)
      trees_.emplace_back(SavedText(file, fmt::format("trees{}", i)));
    for (int i = 0; i < kNetworks; ++i)
      networks_.emplace_back(file.tensors, fmt::format("network{}.", i));
  }

  void Save(nn::Safetensors& file) const override {
    if (rehearsal_) file.metadata["planner"] = ToText(rehearsal_->tuning);
    if (rehearsal_ && !rehearsal_->has_three_risks) file.metadata[kOneDrive] = "true";
    file.tensors["blend"] = nn::TensorData::FromFloats({2}, std::array{shift_, simulator_weight_});
    for (std::size_t i = 0; i < trees_.size(); ++i)
      file.metadata[fmt::format("trees{}", i)] = trees_[i].Text();
    for (std::size_t i = 0; i < networks_.size(); ++i)
      networks_[i].Save(file.tensors, fmt::format("network{}.", i));
  }

  [[nodiscard]] std::vector<double> Scores(Roads roads) const override {
    return ByChunk(roads, [&](Roads chunk) { return Probabilities(chunk); });
  }

  // As many as are expected to fail, among those of different shapes.
  [[nodiscard]] Shortlist Choose(Roads roads, std::span<const double> scores,
                                 std::vector<std::size_t> order) const override {
    double expected = 0;
    const std::size_t different = DeferNearDuplicates(roads, order);
    for (const std::size_t i : std::span(order).first(different)) expected += scores[i];
    return {std::move(order), static_cast<std::size_t>(std::lround(expected))};
  }

 private:
  // Joins the lists that `work` gives. A model's drives are slow, so threads share them singly.
  template <class Work>
  [[nodiscard]] std::invoke_result_t<Work, Roads> ByChunk(Roads roads, const Work& work) const {
    const std::size_t size = rehearsal_ ? kChunk : 1;
    std::invoke_result_t<Work, Roads> all;
    ParallelStream((roads.size() + size - 1) / size, options_.threads,
                   [&](std::size_t i) {
                     return work(roads.subspan(i * size, std::min(size, roads.size() - i * size)));
                   },
                   [&](std::size_t, auto part) {
                     std::ranges::move(part, std::back_inserter(all));
                     return true;
                   });
    return all;
  }

  [[nodiscard]] std::vector<double> Probabilities(Roads chunk) const {
    const std::vector<RoadSignals> roads = ReadSignals(chunk, rehearsal_, options_);
    std::vector<double> logits = Column(roads, [&](const RoadSignals& road) {
      return simulator_weight_ * (SimulatorLogit(road) + shift_);
    });
    const auto add = [&](const std::vector<double>& member, double weight) {
      for (std::size_t i = 0; i < logits.size(); ++i)
        logits[i] += (1 - simulator_weight_) * weight * member[i];
    };
    const learn::Matrix features = FeaturesOf(roads);
    for (const auto& trees : trees_)
      add(trees.Logits(features), kTreesWeight / kTreeRecipes.size());
    if (!networks_.empty()) add(ProfileNetwork::MeanLogits(networks_, roads), kNetworksWeight);
    return Column(logits, Sigmoid);
  }

  SelectorOptions options_;
  std::optional<Rehearsal> rehearsal_;
  float shift_ = 0;
  float simulator_weight_ = 1;
  std::vector<learn::BoostedTrees> trees_;
  std::vector<ProfileNetwork> networks_;
};

}  // namespace

std::unique_ptr<Selector> TrainEnsemble(Roads history, const SelectorOptions& options) {
  return std::make_unique<Ensemble>(history, options);
}

std::unique_ptr<Selector> LoadEnsemble(const nn::Safetensors& file,
                                       const SelectorOptions& options) {
  return std::make_unique<Ensemble>(file, options);
}

}  // namespace skidpad::selection
