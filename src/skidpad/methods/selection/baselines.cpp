// What any selector must beat.

#include "skidpad/base/parallel.h"
#include "skidpad/methods/selection/makers.h"
#include "skidpad/methods/selection/selector.h"
#include "skidpad/stats/summary.h"

namespace skidpad::selection {
namespace {

class Sharpest final : public Selector {
 public:
  explicit Sharpest(int threads) : threads_(threads) {}

  [[nodiscard]] std::vector<double> Scores(Roads roads) const override {
    return ParallelMap(roads.size(), threads_, [&](std::size_t i) {
      const double curvature = MaxCurvature(Road(roads[i]->points).nodes(), Rules::kDefault);
      return curvature / (curvature + 1 / kMinRadiusM);
    });
  }

 private:
  int threads_;
};

class Shuffled final : public Selector {
 public:
  explicit Shuffled(std::uint64_t seed) : seed_(seed) {}

  [[nodiscard]] std::vector<double> Scores(Roads roads) const override {
    return Column(
        roads, [&](const RoadRecord* road) { return Rng(seed_, "score " + road->id).Uniform(); });
  }

 private:
  std::uint64_t seed_;
};

}  // namespace

std::unique_ptr<Selector> MakeCurvature(const SelectorOptions& options) {
  return std::make_unique<Sharpest>(options.threads);
}

std::unique_ptr<Selector> MakeRandom(const SelectorOptions& options) {
  return std::make_unique<Shuffled>(options.seed);
}

}  // namespace skidpad::selection
