#include "skidpad/sim/lane_path.h"

#include <algorithm>
#include <nlohmann/json.hpp>

namespace skidpad {

std::vector<Vec2> LanePath::PointsOn(const Road& road) const {
  // Filled in, so that the line follows the bends between the stored places.
  constexpr std::size_t kPointsAPlace = 4;
  std::vector<Vec2> points;
  if (left_cm.size() < 2) return points;
  const std::size_t last = kPointsAPlace * (left_cm.size() - 1);
  points.reserve(last + 1);
  for (std::size_t i = 0; i <= last; ++i) {
    const std::size_t place = std::min(i / kPointsAPlace, left_cm.size() - 2);
    const double share = static_cast<double>(i - place * kPointsAPlace) / kPointsAPlace;
    const double at_m =
        std::lerp(along_m.low, along_m.high, static_cast<double>(i) / static_cast<double>(last));
    points.push_back(
        road.PoseAt(at_m, std::lerp(left_cm[place], left_cm[place + 1], share) / 100).origin);
  }
  return points;
}

LanePath LanePathOf(const Drive& drive) {
  constexpr double kSpacingM = 4;
  const auto centimetres = [](double metres) { return std::round(100 * metres); };
  const double from_m = drive.samples.front().place.along_m;
  const double to_m = drive.samples.back().place.along_m;
  const int steps = static_cast<int>(std::clamp((to_m - from_m) / kSpacingM, 1.0, 500.0));
  LanePath path{{centimetres(from_m) / 100, centimetres(to_m) / 100}};
  path.left_cm.reserve(steps + 1);
  auto sample = drive.samples.begin();
  for (int step = 0; step <= steps; ++step) {
    const double at_m = std::lerp(from_m, to_m, 1.0 * step / steps);
    while (sample + 1 != drive.samples.end() && sample->place.along_m < at_m) ++sample;
    path.left_cm.push_back(static_cast<int>(centimetres(sample->place.left_m)));
  }
  return path;
}

Json ToJson(const LanePath& path) {
  Json stored;
  stored["from_m"] = path.along_m.low;
  stored["to_m"] = path.along_m.high;
  stored["left_cm"] = path.left_cm;
  return stored;
}

LanePath LanePathIn(const Json& measures) {
  if (!measures.contains("path")) return {};
  constexpr Interval kPlaces{-kMaxCoordinateM, kMaxCoordinateM};
  const Fields stored(measures["path"], "a stored outcome's path", {"from_m", "to_m", "left_cm"});
  const std::vector<double> left_cm = stored.Numbers("left_cm", kPlaces);
  return {{stored.Number("from_m", kPlaces), stored.Number("to_m", kPlaces)},
          {left_cm.begin(), left_cm.end()}};
}

}  // namespace skidpad
