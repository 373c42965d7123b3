#include "skidpad/road/spline.h"

namespace skidpad {
namespace {

// The curve's second derivative at each knot.
std::vector<Vec2> SecondDerivatives(std::span<const Vec2> points, std::span<const double> knots) {
  const std::size_t count = points.size();
  std::vector<Vec2> second(count);
  if (count == 2) return second;
  const auto gap = [&](std::size_t i) { return knots[i + 1] - knots[i]; };
  const auto slope = [&](std::size_t i) { return (points[i + 1] - points[i]) / gap(i); };
  if (count == 3) {
    second.assign(3, (slope(1) - slope(0)) * (2 / (gap(0) + gap(1))));
    return second;
  }

  // A tridiagonal system for the inner knots. The not-a-knot conditions give the two outer values
  // in terms of their neighbours, and are folded into the first and last rows.
  const std::size_t last = count - 2;
  std::vector<double> upper(count);
  Vec2 slope_before = slope(0);
  for (std::size_t i = 1; i <= last; ++i) {
    const double before = gap(i - 1);
    const double after = gap(i);
    double below = before;
    double diagonal = 2 * (before + after);
    double above = after;
    if (i == 1) {
      diagonal += before * (before + after) / after;
      above -= before * before / after;
    }
    if (i == last) {
      diagonal += after * (before + after) / before;
      below -= after * after / before;
    }
    const double pivot = diagonal - below * upper[i - 1];
    upper[i] = above / pivot;
    const Vec2 slope_after = slope(i);
    second[i] = ((slope_after - slope_before) * 6 - second[i - 1] * below) / pivot;
    slope_before = slope_after;
  }
  for (std::size_t i = last - 1; i >= 1; --i) second[i] = second[i] - second[i + 1] * upper[i];
  second[0] = second[1] + (second[1] - second[2]) * (gap(0) / gap(1));
  second[last + 1] = second[last] + (second[last] - second[last - 1]) * (gap(last) / gap(last - 1));
  return second;
}

}  // namespace

double PolylineLength(std::span<const Vec2> points) {
  double length = 0;
  for (std::size_t i = 1; i < points.size(); ++i) length += Distance(points[i - 1], points[i]);
  return length;
}

std::vector<Vec2> SampleSpline(std::span<const Vec2> points, int steps, double per_metre,
                               Rules rules) {
  std::vector<double> knots(points.size());
  for (std::size_t i = 1; i < points.size(); ++i) {
    knots[i] = knots[i - 1] + Distance(points[i - 1], points[i]);
  }
  const double length = knots.back();
  for (double& knot : knots) knot /= length;
  const std::vector<Vec2> second = SecondDerivatives(points, knots);

  const double step = 1.0 / steps;
  const int count =
      rules == Rules::kSbft ? static_cast<int>(std::ceil((1 + step) / step)) : steps + 1;
  std::vector<Vec2> samples(static_cast<std::size_t>(count));
  std::size_t piece = 0;
  for (int i = 0; i < count; ++i) {
    const double u = i * step;
    while (piece + 2 < knots.size() && u > knots[piece + 1]) ++piece;
    const double gap = knots[piece + 1] - knots[piece];
    const double b = (u - knots[piece]) / gap;
    const double a = 1 - b;
    const Vec2 bulge = second[piece] * (a * a * a - a) + second[piece + 1] * (b * b * b - b);
    const Vec2 point = points[piece] * a + points[piece + 1] * b + bulge * (gap * gap / 6);
    samples[i] = {std::rint(point.x * per_metre) / per_metre,
                  std::rint(point.y * per_metre) / per_metre};
  }
  return samples;
}

}  // namespace skidpad
