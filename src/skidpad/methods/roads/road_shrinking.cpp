#include "skidpad/methods/roads/road_shrinking.h"

#include <fmt/ranges.h>

#include <ranges>

#include "skidpad/methods/roads/road_runner.h"
#include "skidpad/road/polyline.h"

namespace skidpad {
namespace {

constexpr double kWorthCuttingM = 4;

// The case without each thing in its world that its failure may not need, and that thing in words.
std::vector<std::pair<RoadCase, std::string>> WithoutEachCircumstance(const RoadCase& test) {
  std::vector<std::pair<RoadCase, std::string>> plainer;
  const auto active = test.road.conditions.Active();
  for (const auto& [condition, level] : active | std::views::reverse) {
    std::string words(condition->words);
    if (!condition->unit.empty() || condition->Size(level) < condition->strong)
      words += fmt::format(" ({})", condition->Amount(level));
    plainer.emplace_back(test, words).first.road.conditions.levels.erase(condition->name);
  }
  if (!test.road.conditions.bare && !test.settings.world->recording)
    plainer.emplace_back(test, "in this scenery").first.road.conditions.bare = true;
  return plainer;
}

class RoadShrinking {
 public:
  explicit RoadShrinking(Shrinker& shrinker) : shrinker_(shrinker) {}

  [[nodiscard]] RoadCase Now() const { return RoadCaseFrom(shrinker_.test(), "case"); }
  [[nodiscard]] Road Built() const {
    RoadCase now = Now();
    return Road(std::move(now.road.points), now.settings.rules);
  }
  [[nodiscard]] CriticalMoment Critical() const {
    return RoadResultFrom(shrinker_.outcome()).critical;
  }

  void CutTail() {
    const Road road = Built();
    const double failure_m = Critical().along_m;
    // The driver reacts to road that it never reaches.
    for (const double beyond_m : {6, 10, 16, 24, 36, 55, 85}) {
      if (failure_m + beyond_m > road.length_m() - kWorthCuttingM) break;
      if (TryStretch(road, 0, failure_m + beyond_m)) break;
    }
  }

  // Each start also lays the scenery out afresh.
  void CutHead() {
    const Road road = Built();
    const double failure_m = Critical().along_m;
    for (const double lead_m : {20, 25, 30, 35, 40, 46, 53, 60, 70, 80, 95, 115, 140, 180, 260}) {
      if (failure_m - lead_m < kWorthCuttingM) break;
      if (TryStretch(road, failure_m - lead_m, road.length_m())) break;
    }
  }

  void Straighten() {
    for (const double lead_m : {0, 15, 25, 40}) {
      if (TryBends(0, {0, Critical().along_m - lead_m})) break;
    }
    TryBends(0, {Critical().along_m + 5, kMaxRoadLengthM});
  }

  void Ease() {
    for (const double factor : {0.5, 0.7, 0.85, 0.93}) TryBends(factor, {0, kMaxRoadLengthM});
  }

  void Steady() {
    RoadCase steady = Now();
    steady.settings.jitter = 0;
    shrinker_.Try(ToCase(steady));
  }

  // Returns those without which the case, as it then is, was seen not to fail this way.
  std::vector<std::string> RemoveCircumstances() {
    std::vector<std::string> needed;
    for (const auto& [without, words] : WithoutEachCircumstance(Now())) {
      if (shrinker_.exhausted()) break;
      if (shrinker_.Try(ToCase(without))) return RemoveCircumstances();
      needed.push_back(words);
    }
    return needed;
  }

 private:
  bool TryPoints(std::vector<Vec2> points) {
    RoadCase simpler = Now();
    simpler.road.points = std::move(points);
    return shrinker_.Try(ToCase(simpler));
  }

  bool TryStretch(const Road& road, double from_m, double to_m) {
    const std::size_t first = road.SegmentAt(from_m);
    const std::size_t nodes = road.SegmentAt(to_m) + 1 - first;
    // Through some of its own nodes, the new spline stays within millimetres of the old one. The
    // second spacing is for a bend so near the limit that the first makes it too sharp.
    for (const std::size_t spacing : {3, 6}) {
      const std::size_t steps = std::max<std::size_t>(1, nodes / spacing);
      std::vector<Vec2> points(steps + 1);
      for (std::size_t i = 0; i <= steps; ++i) points[i] = road.nodes()[first + i * nodes / steps];
      const std::size_t runs = shrinker_.runs();
      if (TryPoints(std::move(points))) return true;
      if (shrinker_.runs() > runs) break;
    }
    return false;
  }

  // Multiplies the curvature of one stretch, and moves the result to the middle of the map.
  bool TryBends(double factor, Interval along_m) {
    constexpr double kNoticeable = 1e-3;
    if (Now().settings.world->stretch) return false;
    const Road road = Built();
    CurvatureProfile profile = ProfileOf(road);
    // Rounded down, so that a road never grows.
    profile.resize(static_cast<std::size_t>((road.length_m() + 0.05) / kProfileStepM));
    bool changed = false;
    for (std::size_t i = 0; i < profile.size(); ++i) {
      if (!along_m.Contains((static_cast<double>(i) + 0.5) * kProfileStepM)) continue;
      changed = changed || std::abs(profile[i]) * (1 - factor) > kNoticeable;
      profile[i] *= factor;
    }
    if (!changed) return false;
    std::vector<Vec2> points = TracePoints(profile, Angle(road.direction(0)));
    const Box box = BoundsOf(points);
    const double middle_m = Now().settings.map_size_m / 2;
    for (Vec2& point : points) {
      const Vec2 placed = point + Vec2{middle_m, middle_m} - Lerp(box.low, box.high, 0.5);
      point = Vec2{std::rint(1000 * placed.x), std::rint(1000 * placed.y)} / 1000;
    }
    return TryPoints(std::move(points));
  }

  Shrinker& shrinker_;
};

// The length of the straight that ends where the failure's bend begins.
double StraightBeforeM(const Road& road, const CriticalMoment& critical) {
  const CurvatureProfile profile = ProfileOf(road);
  const auto bends = [&](std::ptrdiff_t step) {
    return std::abs(profile[step]) > Situation::kLeastBend;
  };
  auto step = std::min(std::ssize(profile) - 1,
                       static_cast<std::ptrdiff_t>(critical.along_m / kProfileStepM) + 1);
  while (step >= 0 && (!bends(step) || profile[step] * critical.bend < 0)) --step;
  while (step >= 0 && bends(step) && profile[step] * critical.bend > 0) --step;
  double length_m = 0;
  for (; step >= 0 && !bends(step); --step) length_m += kProfileStepM;
  return length_m;
}

std::string RoadWords(const Road& road, const CriticalMoment& critical, bool sees) {
  const Situation situation(critical);
  std::string words = "a straight";
  if (situation.bend != Situation::Bend::kNone) {
    words = fmt::format("a {} bend of {:.0f} m radius", situation.bends_left ? "left" : "right",
                        1 / std::abs(critical.bend));
    if (situation.after_opposite_bend) {
      words += fmt::format(" after a {} one of {:.0f} m", situation.bends_left ? "right" : "left",
                           1 / std::abs(critical.bend_before));
    } else if (const double straight_m = StraightBeforeM(road, critical); straight_m >= 10) {
      words += fmt::format(" after {:.0f} m of straight", straight_m);
    }
  }
  if (sees && situation.beside_road) words += ", beside another stretch of road";
  return fmt::format("{}, at {:.0f} km/h", words, ToKmh(critical.speed_mps));
}

}  // namespace

Shrinkage SimplifyRoad(Shrinker& shrinker, bool sees) {
  RoadShrinking shrinking(shrinker);
  const double before_m = shrinking.Built().length_m();
  shrinking.CutTail();
  shrinking.CutHead();
  shrinking.RemoveCircumstances();
  shrinking.Steady();
  shrinking.Straighten();
  shrinking.CutHead();
  shrinking.CutTail();
  shrinking.Ease();
  const std::vector<std::string> needed = shrinking.RemoveCircumstances();

  const Road road = shrinking.Built();
  std::string words = RoadWords(road, shrinking.Critical(), sees);
  if (const auto stretch = shrinking.Now().settings.world->stretch)
    words += fmt::format(", on stretch {} of the recorded road", *stretch + 1);
  if (!needed.empty()) words += fmt::format(", {} only", fmt::join(needed, " and "));
  return {words, std::string(kRoadLength), before_m, road.length_m()};
}

}  // namespace skidpad
