// CRAG (Arcaini and Cetinkaya, 2023): covering arrays of rising strength over five arcs, each with
// a class of length and a class of curvature.

#include <algorithm>
#include <deque>
#include <map>
#include <numeric>

#include "skidpad/methods/roads/generator.h"
#include "skidpad/road/polyline.h"
#include "skidpad/search/covering_array.h"

namespace skidpad {
namespace {

constexpr int kArcs = 5;
constexpr int kClasses = 5;
constexpr int kLeastStrength = 2;
constexpr int kMostStrength = 5;
constexpr double kCragBorderM = 10;
constexpr double kRejectedScore = 1000;
constexpr double kInvalidScore = 100;
constexpr std::size_t kBatch = 32;

std::optional<std::vector<Vec2>> Decode(const ArrayRow& row, double map_size_m, Rng& rng) {
  const double step_m = 30 * std::sin(kPi / 70);
  const double max_curvature = 2 * kPi / (70 * step_m);
  const double least_steps = std::floor(0.6 * map_size_m / kArcs / step_m);
  const double most_steps = std::floor(2 * map_size_m / kArcs / step_m);
  double heading_rad = rng.Uniform(0, 2 * kPi);
  std::vector<Vec2> points(1);
  std::vector<Vec2> left;
  std::vector<Vec2> right;
  const auto advance = [&] {
    const Vec2 forward = Direction(heading_rad);
    points.push_back(points.back() + forward * step_m);
    left.push_back(points.back() + LeftOf(forward) * kCragBorderM);
    right.push_back(points.back() - LeftOf(forward) * kCragBorderM);
  };
  advance();
  for (int arc = 0; arc < kArcs; ++arc) {
    const auto steps = static_cast<int>(
        std::lerp(least_steps, most_steps + 1, (row[arc] + rng.Uniform()) / kClasses));
    const double curvature =
        std::lerp(-max_curvature, max_curvature, (row[kArcs + arc] + rng.Uniform()) / kClasses);
    for (int step = 0; step < steps; ++step) {
      heading_rad += curvature * step_m;
      advance();
    }
  }
  const Box box = BoundsOf(points);
  if (std::max(box.high.x - box.low.x, box.high.y - box.low.y) > map_size_m - 2 * kCragBorderM ||
      CrossesItself(points) || LinesCross(left, right))
    return std::nullopt;
  Translate(points, Vec2{kCragBorderM, kCragBorderM} - box.low);
  return points;
}

class Crag final : public RoadGenerator {
 public:
  explicit Crag(GeneratorTask task) : task_(std::move(task)) {}

  std::vector<RoadTest> Propose(Rng& rng) override {
    std::vector<RoadTest> batch{Retry("crag", [&] {
      while (next_ == rows_.size()) NextRound(rng);
      return NextRoad(rng);
    })};
    while (next_ < rows_.size() && batch.size() < kBatch) {
      if (std::optional<RoadTest> test = NextRoad(rng)) batch.push_back(std::move(*test));
    }
    return batch;
  }

  void Observe(const RoadTest& /*road*/, const RoadResult& result) override {
    Score(rows_[waiting_.front()],
          result.WasDriven() ? result.lane_position.least_five_m : kInvalidScore);
    waiting_.pop_front();
  }

 private:
  struct RunningMean {
    double value = 0;
    int count = 0;
  };

  void Score(const ArrayRow& row, double score) {
    RunningMean& mean = scores_[row];
    mean.value += (score - mean.value) / ++mean.count;
  }

  std::optional<RoadTest> NextRoad(Rng& rng) {
    const std::size_t row = next_++;
    std::optional<std::vector<Vec2>> points = Decode(rows_[row], task_.domain.map_size_m, rng);
    if (!points) {
      Score(rows_[row], kRejectedScore);
      return std::nullopt;
    }
    waiting_.push_back(row);
    return task_.Test(std::move(*points), rng);
  }

  void NextRound(Rng& rng) {
    strength_ = rows_.empty() || strength_ == kMostStrength ? kLeastStrength : strength_ + 1;
    std::vector<ArrayRow> seeds = std::move(rows_);
    std::ranges::stable_sort(seeds, {}, [&](const ArrayRow& row) { return scores_[row].value; });
    seeds.resize(seeds.size() / 10);
    rows_ = CoveringArray(2 * kArcs, kClasses, strength_, seeds, rng);
    std::erase_if(rows_, [&](const ArrayRow& row) {
      return !seeds.empty() && std::ranges::none_of(seeds, [&](const ArrayRow& seed) {
        return std::inner_product(row.begin(), row.end(), seed.begin(), 0, std::plus(),
                                  std::equal_to()) >= strength_ - 1;
      });
    });
    next_ = 0;
  }

  GeneratorTask task_;
  int strength_ = kLeastStrength;
  std::vector<ArrayRow> rows_;
  std::size_t next_ = 0;
  std::deque<std::size_t> waiting_;
  std::map<ArrayRow, RunningMean> scores_;
};

}  // namespace

std::unique_ptr<RoadGenerator> MakeCrag(const GeneratorTask& task) {
  return std::make_unique<Crag>(task);
}

}  // namespace skidpad
