#pragma once

#include <vector>

#include "skidpad/base/rng.h"

namespace skidpad {

using ArrayRow = std::vector<int>;

// Rows in which every `strength` columns show every combination of `values` values. It starts with
// `seeds`, and adds rows greedily with random ties.
std::vector<ArrayRow> CoveringArray(int columns, int values, int strength,
                                    std::vector<ArrayRow> seeds, Rng& rng);

}  // namespace skidpad
