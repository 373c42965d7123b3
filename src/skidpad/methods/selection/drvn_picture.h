#pragma once

#include <span>
#include <vector>

#include "skidpad/base/geometry.h"

namespace skidpad::selection {

inline constexpr int kPictureSize = 224;

// DRVN's plot of a road: a black line with a dot on every point, each axis stretched to the road's
// extent. Grey levels from 0 to 1, top row first.
std::vector<float> DrawRoad(std::span<const Vec2> points);

}  // namespace skidpad::selection
