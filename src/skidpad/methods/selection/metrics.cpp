#include "skidpad/methods/selection/metrics.h"

#include <algorithm>

#include "skidpad/road/road.h"
#include "skidpad/stats/summary.h"

namespace skidpad::selection {

std::vector<double> CompetitionCurvature(std::span<const Vec2> points, bool spike) {
  std::vector<double> along_m{0};
  for (std::size_t i = 1; i < points.size(); ++i)
    along_m.push_back(along_m.back() + Distance(points[i - 1], points[i]));
  const double length_m = along_m.back();
  if (!Interval{1, kMaxRoadLengthM}.Contains(length_m)) return {0};
  const auto at = [&](double metres) {
    if (metres < 0) metres = spike ? length_m + metres : 0;
    const auto after =
        static_cast<std::size_t>(std::ranges::upper_bound(along_m, metres) - along_m.begin());
    if (after == points.size()) return points.back();
    return Lerp(points[after - 1], points[after],
                (metres - along_m[after - 1]) / (along_m[after] - along_m[after - 1]));
  };
  std::vector<double> curvatures(static_cast<std::size_t>(length_m));
  for (int metre = 1; metre < std::ssize(curvatures); ++metre) {
    const Vec2 before = at(metre) - at(metre - 2);
    const Vec2 after = at(metre + 2) - at(metre);
    curvatures[metre] = std::abs(std::atan2(Cross(before, after), Dot(before, after))) / 2;
  }
  return curvatures;
}

SelectionMetrics MeasureSelection(std::span<const RoadRecord> suite,
                                  std::span<const std::size_t> selected) {
  if (selected.empty()) return {};
  const auto place_of = [&](std::size_t i) {
    const std::vector<double> curvatures = CompetitionCurvature(suite[i].points, true);
    return Vec2{Mean(curvatures), PopulationDeviation(curvatures)};
  };
  const Vec2 earliest = place_of(std::ranges::min(selected));
  const double failing = Mean(Column(selected, [&](std::size_t i) { return *suite[i].failed; }));
  const double seconds =
      Mean(Column(selected, [&](std::size_t i) { return suite[i].duration_s.value_or(0); }));
  return {selected.size(), failing > 0 ? std::optional(seconds / failing) : std::nullopt, failing,
          Mean(Column(selected, [&](std::size_t i) { return Distance(earliest, place_of(i)); }))};
}

OrderMetrics MeasureOrder(std::span<const RoadRecord> suite, std::span<const std::size_t> order) {
  std::vector<double> ranks;
  std::vector<double> times_s;
  double total_s = 0;
  for (std::size_t rank = 0; rank < order.size(); ++rank) {
    total_s += suite[order[rank]].duration_s.value_or(0);
    if (!*suite[order[rank]].failed) continue;
    ranks.push_back(static_cast<double>(rank + 1));
    times_s.push_back(total_s);
  }
  if (ranks.empty()) return {};
  return {1 - (Mean(ranks) - 0.5) / static_cast<double>(order.size()),
          total_s > 0 ? 1 - Mean(times_s) / total_s + 0.5 / static_cast<double>(ranks.size()) : 1,
          times_s.front(), times_s.back()};
}

}  // namespace skidpad::selection
