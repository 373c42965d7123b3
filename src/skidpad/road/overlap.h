#pragma once

#include <optional>

#include "skidpad/road/road.h"

namespace skidpad {

// Whether two closed line segments share a point.
bool SegmentsTouch(Vec2 a, Vec2 b, Vec2 c, Vec2 d);

// Whether the paved strip folds over or touches itself. The strip is the row of quadrilaterals
// between the edge points of consecutive nodes. Takes about n log n steps.
bool OverlapsItself(const Road& road, double width_m);

// The place, in metres along the road, of another stretch that comes within `reach_m` of the
// centre line between `from_m` and `to_m`. To a camera that can look like a fork.
std::optional<double> OtherStretchNear(const Road& road, double from_m, double to_m,
                                       double reach_m);

}  // namespace skidpad
