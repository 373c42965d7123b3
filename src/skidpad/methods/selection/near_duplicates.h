#pragma once

#include "skidpad/methods/selection/selector.h"

namespace skidpad::selection {

// Moves each road that is nearly the same shape as an earlier one to the end, and returns how many
// are left before those. Place and heading do not count. Takes linear time.
std::size_t DeferNearDuplicates(Roads roads, std::vector<std::size_t>& order);

}  // namespace skidpad::selection
