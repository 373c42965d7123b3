#pragma once

// A camera looks ahead, so the world needs road beyond the finish. That stretch is never judged.

#include <vector>

#include "skidpad/road/road.h"

namespace skidpad {

// The run-out's centre line: straight on or, if that would meet the road again, bending away.
// Where nothing avoids the road it still gives a camera some way to follow, across it.
std::vector<Vec2> RunOut(const Road& road, double width_m);

// Whether the run-out is straight and clear of the road as far as a camera needs.
bool HasClearRunOut(const Road& road, double width_m);

}  // namespace skidpad
