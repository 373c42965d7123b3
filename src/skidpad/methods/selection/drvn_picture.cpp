#include "skidpad/methods/selection/drvn_picture.h"

#include <algorithm>

#include "skidpad/road/polyline.h"

namespace skidpad::selection {
namespace {

// The original draws 173 pixels at 100 an inch, and then enlarges them.
constexpr double kPixelsAPoint = 100.0 / 72 * kPictureSize / 173;
constexpr double kLineRadius = 2 * kPixelsAPoint / 2;
constexpr double kDotRadius = 6 * kPixelsAPoint / 2;
constexpr double kMargin = 0.05;

// All within `radius` of the segment, with a soft edge.
void Stroke(Vec2 from, Vec2 to, double radius, std::vector<float>& levels) {
  const Box box = Box::Spanning(from, to);
  const auto pixel = [](double place) {
    return std::clamp(static_cast<int>(place), 0, kPictureSize - 1);
  };
  for (int y = pixel(box.low.y - radius - 1); y <= pixel(box.high.y + radius + 1); ++y) {
    for (int x = pixel(box.low.x - radius - 1); x <= pixel(box.high.x + radius + 1); ++x) {
      const double distance = DistanceToSegment({x + 0.5, y + 0.5}, from, to);
      float& level = levels[y * kPictureSize + x];
      level = std::clamp(static_cast<float>(distance - radius + 0.5), 0.0F, level);
    }
  }
}

}  // namespace

std::vector<float> DrawRoad(std::span<const Vec2> points) {
  const Box box = BoundsOf(points);
  const auto share = [](double value, double low, double high) {
    return high > low ? ((value - low) / (high - low) + kMargin) / (1 + 2 * kMargin) : 0.5;
  };
  const auto pixel = [&](Vec2 point) {
    return Vec2{share(point.x, box.low.x, box.high.x), 1 - share(point.y, box.low.y, box.high.y)} *
           kPictureSize;
  };
  std::vector<float> levels(kPictureSize * kPictureSize, 1);
  for (std::size_t i = 0; i < points.size(); ++i) {
    Stroke(pixel(points[i]), pixel(points[i]), kDotRadius, levels);
    if (i > 0) Stroke(pixel(points[i - 1]), pixel(points[i]), kLineRadius, levels);
  }
  return levels;
}

}  // namespace skidpad::selection
