#pragma once

#include "skidpad/methods/selection/selector.h"

namespace skidpad::selection {

// DRVN's choice among `pool`, from a random start: roads with curvature profiles far apart.
//
// As published, the next is the one furthest on average from the chosen, while that exceeds 0.9;
// only the false spike makes profiles differ so much. Otherwise it is the one furthest from its
// nearest chosen road, while they differ by a root mean square of 0.01 per metre.
std::vector<std::size_t> ChooseDiverse(Roads roads, std::span<const std::size_t> pool,
                                       bool published, Rng& rng);

}  // namespace skidpad::selection
