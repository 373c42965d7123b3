#include "skidpad/stats/regression.h"

namespace skidpad {

LineFit FitLine(std::span<const Vec2> points) {
  if (points.empty()) return {};
  const auto count = static_cast<double>(points.size());
  // Measured from the first point, so that a constant has no variance at all.
  Vec2 mean_offset;
  for (const Vec2 point : points) mean_offset = mean_offset + (point - points[0]) / count;
  Vec2 variance;
  double covariance = 0;
  for (const Vec2 point : points) {
    const Vec2 away = point - points[0] - mean_offset;
    variance = variance + Vec2{away.x * away.x, away.y * away.y} / count;
    covariance += away.x * away.y / count;
  }
  LineFit fit{.mean = points[0] + mean_offset,
              .deviation = {std::sqrt(variance.x), std::sqrt(variance.y)}};
  if (variance.x > 0 && variance.y > 0) {
    fit.slope = covariance / variance.x;
    fit.correlation = covariance / (fit.deviation.x * fit.deviation.y);
  }
  return fit;
}

}  // namespace skidpad
