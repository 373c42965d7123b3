#pragma once

#include <string_view>

#include "skidpad/road/road.h"

namespace skidpad {

inline constexpr double kMinRadiusM = 47 / 3.280839895;  // The competition's 47 feet.

// The square that a road must lie in, from (0, 0), and the road's width.
inline constexpr double kNoMap = HUGE_VAL;

struct RoadBounds {
  double map_size_m = 200;
  double width_m = 8;
};

// The first rule that the road breaks, in the competition's words; empty if it is valid.
std::string_view BrokenRule(const Road& road, const RoadBounds& bounds);

}  // namespace skidpad
