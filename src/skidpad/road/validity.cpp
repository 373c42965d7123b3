#include "skidpad/road/validity.h"

#include <array>

#include "skidpad/road/features.h"
#include "skidpad/road/overlap.h"
#include "skidpad/road/spline.h"

namespace skidpad {
namespace {

constexpr std::size_t kSbftMaxPoints = 500;
constexpr double kMinLengthM = 20;

bool EdgesInsideMap(const Road& road, const RoadBounds& bounds) {
  Box paved;
  for (std::size_t i = 0; i < road.nodes().size(); ++i) {
    paved.Include(road.Beside(i, bounds.width_m / 2));
    paved.Include(road.Beside(i, -bounds.width_m / 2));
  }
  return std::min(paved.low.x, paved.low.y) > 0 &&
         std::max(paved.high.x, paved.high.y) < bounds.map_size_m;
}

bool OutlineTouchesBorder(const Road& road, const RoadBounds& bounds) {
  const double size = bounds.map_size_m;
  const std::array<Vec2, 5> border{{{0, 0}, {size, 0}, {size, size}, {0, size}, {0, 0}}};
  // Up the right edge, and back down the left one.
  const std::size_t count = road.nodes().size();
  const auto corner = [&](std::size_t i) {
    return i < count ? road.Beside(i, -bounds.width_m / 2)
                     : road.Beside(2 * count - 1 - i, bounds.width_m / 2);
  };
  for (std::size_t i = 0; i < 2 * count; ++i) {
    for (std::size_t side = 0; side < 4; ++side) {
      if (SegmentsTouch(corner(i), corner((i + 1) % (2 * count)), border[side], border[side + 1])) {
        return true;
      }
    }
  }
  return false;
}

bool InsideMap(const Road& road, const RoadBounds& bounds) {
  if (bounds.map_size_m == kNoMap || EdgesInsideMap(road, bounds)) return true;
  if (road.rules() != Rules::kSbft) return false;
  // The competition's test lets most roads through that lie wholly outside.
  const Box& nodes = road.segment_boxes().box(1);
  const bool accepted = nodes.low.x > 0 || (nodes.high.x > bounds.map_size_m && nodes.low.y > 0) ||
                        nodes.high.y > bounds.map_size_m;
  return accepted && !OutlineTouchesBorder(road, bounds);
}

bool LongEnough(const Road& road) {
  if (road.rules() != Rules::kSbft || road.length_m() > 2 * kMinLengthM) {
    return road.length_m() > kMinLengthM;
  }
  // The competition interpolates a second time, which matters only near the limit.
  const int steps = static_cast<int>(std::max(kMinLengthM, road.length_m()));
  return PolylineLength(SampleSpline(road.nodes(), steps, 1000, Rules::kSbft)) > kMinLengthM;
}

}  // namespace

std::string_view BrokenRule(const Road& road, const RoadBounds& bounds) {
  if (road.rules() == Rules::kSbft && road.points().size() > kSbftMaxPoints) {
    return "The road definition contains too many points";
  }
  if (!InsideMap(road, bounds)) return "Not entirely inside the map boundaries";
  if (OverlapsItself(road, bounds.width_m)) return "The road is self-intersecting";
  if (!LongEnough(road)) return "The road is not long enough.";
  if (MaxCurvature(road.nodes(), road.rules()) * kMinRadiusM > 1) return "The road is too sharp";
  return {};
}

}  // namespace skidpad
