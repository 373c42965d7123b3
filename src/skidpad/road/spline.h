#pragma once

#include <span>
#include <vector>

#include "skidpad/base/geometry.h"
#include "skidpad/road/rules.h"

namespace skidpad {

double PolylineLength(std::span<const Vec2> points);

// Samples the curve through `points` at `steps` equal steps of its chord-length parameter, and
// rounds to multiples of 1 / `per_metre`. The curve is a line through two points, a parabola
// through three, and otherwise a not-a-knot cubic spline. Neighbouring points must differ.
//
// Under the SBFT rules some values of `steps` get one more sample, beyond the last point.
std::vector<Vec2> SampleSpline(std::span<const Vec2> points, int steps, double per_metre,
                               Rules rules);

}  // namespace skidpad
