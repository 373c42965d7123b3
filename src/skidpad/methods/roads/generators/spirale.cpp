// Spirale (De Vivo and Fasolino, 2023): three spiral arcs, joined end to end over two generations.

#include <algorithm>
#include <numeric>

#include "skidpad/base/order.h"
#include "skidpad/methods/roads/generator.h"
#include "skidpad/road/polyline.h"

namespace skidpad {
namespace {

using Points = std::vector<Vec2>;

constexpr std::size_t kParents = 5;

Points FittedToMap(Points points, double map_size_m) {
  const Interval room{10, map_size_m - 20};
  const auto shift = [&](double low, double high) {
    if (high - low >= room.high) return 0.0;
    return low < room.low ? room.low - low : std::min(0.0, room.high - high);
  };
  for (;;) {
    const Box box = BoundsOf(points);
    Translate(points, {shift(box.low.x, box.high.x), shift(box.low.y, box.high.y)});
    const std::ptrdiff_t cut = std::ssize(points) / 4;
    if (cut == 0 || std::max(box.high.x - box.low.x, box.high.y - box.low.y) <= room.high)
      return points;
    points = {points.begin() + cut, points.end() - cut};
  }
}

Points Spiral(bool even, Rng& rng) {
  const Vec2 centre{static_cast<double>(rng.Integer(60, 120)),
                    static_cast<double>(rng.Integer(60, 100))};
  double radius_m = rng.Integer(40, 70);
  const int count = rng.Integer(4, 5);
  const int growth_m = rng.Integer(4, 5);
  const double from_deg = even ? rng.Integer(295, 360) : rng.Integer(0, 65);
  const double to_deg = even ? rng.Integer(180, 245) : rng.Integer(115, 180);
  Points points;
  for (int i = 0; i < count; ++i) {
    const double angle_rad = Radians(std::lerp(from_deg, to_deg, i / (count - 1.0)));
    radius_m += growth_m * rng.Uniform();
    points.push_back(centre + Vec2{std::sin(angle_rad), std::cos(angle_rad)} * radius_m);
  }
  return points;
}

std::vector<Points> EveryOrderedPair(const std::vector<Points>& parents) {
  std::vector<Points> children;
  for (const Points& first : parents) {
    for (const Points& second : parents) {
      if (&first == &second) continue;
      Points& child = children.emplace_back(first);
      for (const Vec2 point : std::span(second).subspan(1))
        child.push_back(point + first.back() - second.front());
    }
  }
  return children;
}

class Spirale final : public RoadGenerator {
 public:
  explicit Spirale(GeneratorTask task) : task_(std::move(task)) {}

  std::vector<RoadTest> Propose(Rng& rng) override {
    std::vector<Points> roads = Children();
    generation_ = roads.empty() ? 1 : generation_ + 1;
    if (roads.empty()) roads = {Spiral(true, rng), Spiral(false, rng), Spiral(true, rng)};
    survivors_.clear();
    fitness_.clear();
    std::vector<RoadTest> batch(roads.size());
    for (std::size_t i = 0; i < roads.size(); ++i)
      batch[i] = task_.Test(FittedToMap(roads[i], task_.domain.map_size_m), rng);
    return batch;
  }

  void Observe(const RoadTest& road, const RoadResult& result) override {
    if (!result.WasDriven()) return;
    survivors_.push_back(road.points);
    fitness_.push_back(result.lane_position.first_m);  // As published: before the car has moved.
  }

 private:
  [[nodiscard]] std::vector<Points> Children() const {
    if (generation_ == 1) return EveryOrderedPair(survivors_);
    if (generation_ != 2 || survivors_.size() < kParents ||
        std::reduce(fitness_.begin(), fitness_.end()) < 0)
      return {};
    // As published, the sorted roads are then picked by the fitness list from before the sort.
    const std::vector<std::size_t> order = RisingOrder(fitness_);
    return EveryOrderedPair(Pick(Pick(survivors_, order), std::span(order).first(kParents)));
  }

  GeneratorTask task_;
  int generation_ = 0;
  std::vector<Points> survivors_;
  std::vector<double> fitness_;
};

}  // namespace

std::unique_ptr<RoadGenerator> MakeSpirale(const GeneratorTask& task) {
  return std::make_unique<Spirale>(task);
}

}  // namespace skidpad
