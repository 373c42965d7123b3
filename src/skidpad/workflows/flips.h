#pragma once

// Cases whose verdict differs between two models.

#include "skidpad/run/run_folder.h"

namespace skidpad {

// Whether the two outcomes, of which one is a pass and one a failure, lie far apart. A search
// seeks the edge, so there a pass that crossed the line is always close.
bool FlipsByFar(const Case& test, const Outcome& pass, const Outcome& failure, bool was_searched);

// The same case from slightly other starts. Empty for a kind that has none.
std::vector<Case> FromNearbyStarts(const Case& test);

}  // namespace skidpad
