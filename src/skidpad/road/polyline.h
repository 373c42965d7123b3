#pragma once

#include <span>
#include <vector>

#include "skidpad/road/box_tree.h"

namespace skidpad {

Box BoundsOf(std::span<const Vec2> points);
void Translate(std::span<Vec2> points, Vec2 shift);

// Whether two segments that are not neighbours share a point.
bool CrossesItself(std::span<const Vec2> line);
bool LinesCross(std::span<const Vec2> first, std::span<const Vec2> second);

}  // namespace skidpad
