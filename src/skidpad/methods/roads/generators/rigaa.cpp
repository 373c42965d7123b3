// RIGAA (Humeniuk, Khomh and Antoniol, 2023): short runs of NSGA-II, each from a first generation
// that a trained policy and a surrogate have prepared.

#include <algorithm>
#include <deque>

#include "skidpad/methods/roads/generator.h"
#include "skidpad/methods/roads/generators/rigaa_policy.h"
#include "skidpad/search/pareto.h"

namespace skidpad {
namespace {

using namespace rigaa;

constexpr std::size_t kNsgaPopulation = 30;
constexpr std::size_t kOffspring = 10;
constexpr int kNsgaGenerations = 6;

// Its second objective, novelty, is always 0 in the published tool.
Objectives ObjectivesOf(double oob_share) {
  return {{-oob_share, 0}, std::max(0.0, 0.95 - oob_share)};
}

bool NearlyTheSame(const Pieces& a, const Pieces& b) {
  std::size_t shared = 0;
  for (std::size_t i = 0; i < std::min(a.size(), b.size()); ++i)
    shared += a[i].kind == b[i].kind && std::abs(a[i].value() - b[i].value()) <= 5 ? 1 : 0;
  return 2 * shared > a.size() + b.size() - shared;  // A Jaccard distance under a half.
}

void SwapTails(Pieces& a, Pieces& b, Rng& rng) {
  const int cut = rng.Integer(1, static_cast<int>(std::min(a.size(), b.size())) - 1);
  std::swap_ranges(a.begin(), a.begin() + cut, b.begin());
}

void Mutate(Pieces& pieces, Rng& rng) {
  const bool swaps = rng.Chance(0.5);
  for (int times = rng.Integer(1, 3); times > 0; --times) {
    Piece& piece = pieces[rng.Index(pieces.size() - 1)];
    if (swaps) {
      std::swap(piece, pieces[rng.Index(pieces.size() - 1)]);
    } else {
      piece = {static_cast<Piece::Kind>((static_cast<int>(piece.kind) + rng.Integer(1, 2)) % 3),
               kLeastLengthM + 2 * rng.Integer(0, 12), kLeastAngleDeg + 5 * rng.Integer(0, 13)};
    }
  }
}

class Rigaa final : public RoadGenerator {
 public:
  explicit Rigaa(const GeneratorTask& task)
      : task_(task), map_m_(task.domain.map_size_m), policy_(BundledModels() / "rigaa.onnx") {}

  std::vector<RoadTest> Propose(Rng& rng) override {
    std::vector<RoadTest> batch;
    while (batch.empty()) {
      for (Pieces& pieces : generation_++ % kNsgaGenerations == 0 ? Restart(rng) : Offspring(rng)) {
        if (std::optional<std::vector<Vec2>> points = Waypoints(pieces, map_m_)) {
          batch.push_back(task_.Test(std::move(*points), rng));
          waiting_.push_back(std::move(pieces));
        } else {
          population_.Add(std::move(pieces), ObjectivesOf(0));
        }
      }
    }
    return batch;
  }

  void Observe(const RoadTest& /*road*/, const RoadResult& result) override {
    population_.Add(std::move(waiting_.front()), ObjectivesOf(result.max_oob_share));
    waiting_.pop_front();
  }

 private:
  [[nodiscard]] std::optional<double> Score(const Pieces& pieces) const {
    const std::optional<std::vector<Vec2>> points = Waypoints(pieces, map_m_);
    return points ? std::optional(SurrogateScore(*points)) : std::nullopt;
  }

  Pieces BestOfRandom(Rng& rng) const {
    std::pair<double, Pieces> best{-1, {}};
    for (int i = 0; i < 20; ++i) {
      auto drawn = Retry("rigaa", [&]() -> std::optional<std::pair<double, Pieces>> {
        constexpr std::size_t kMostPieces = 100;  // A huge map is never left.
        Pieces pieces;
        while (!LeavesMap(pieces, map_m_) && pieces.size() < kMostPieces)
          pieces.push_back(RandomPiece(rng));
        const std::optional<double> score = Score(pieces);
        return score ? std::optional(std::pair(*score, pieces)) : std::nullopt;
      });
      if (drawn.first > best.first) best = std::move(drawn);
    }
    return best.second;
  }

  Pieces FromPolicy(Rng& rng) {
    Pieces pieces;
    for (int attempt = 0; attempt < 11 && Score(pieces).value_or(0) <= kGoodScore; ++attempt)
      pieces = policy_.Build(map_m_, rng);
    return Score(pieces) ? pieces : BestOfRandom(rng);
  }

  std::vector<Pieces> Restart(Rng& rng) {
    population_ = {};
    std::vector<Pieces> seeds(kNsgaPopulation);
    for (Pieces& seed : seeds) seed = rng.Chance(0.6) ? BestOfRandom(rng) : FromPolicy(rng);
    return seeds;
  }

  std::vector<Pieces> Offspring(Rng& rng) {
    population_.KeepBest(kNsgaPopulation);
    std::vector<Pieces> children;
    for (int mating = 0; mating < 500 && children.size() < kOffspring; ++mating) {
      std::array pair{population_.Tournament(rng), population_.Tournament(rng)};
      if (rng.Chance(0.81)) SwapTails(pair[0], pair[1], rng);
      for (Pieces& child : pair) {
        if (rng.Chance(0.4)) Mutate(child, rng);
        const auto repeats = [&](const Pieces& other) { return NearlyTheSame(child, other); };
        if (children.size() < kOffspring && std::ranges::none_of(children, repeats) &&
            std::ranges::none_of(population_.members(), repeats))
          children.push_back(std::move(child));
      }
    }
    return children;
  }

  GeneratorTask task_;
  double map_m_;
  Policy policy_;
  Population<Pieces> population_;
  std::deque<Pieces> waiting_;
  int generation_ = 0;
};

}  // namespace

std::unique_ptr<RoadGenerator> MakeRigaa(const GeneratorTask& task) {
  return std::make_unique<Rigaa>(task);
}

}  // namespace skidpad
