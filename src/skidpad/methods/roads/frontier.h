#pragma once

// Frontier pairs, after DeepJanus: two nearly equal roads, of which one passes and one fails.

#include "skidpad/methods/roads/score.h"

namespace skidpad {

// Eases all bends of a run's first failures of distinct shapes, by halving, until they just pass.
// Writes both cases of each pair under the run's "frontier", and then the list of them.
std::vector<FrontierPair> FindFrontier(const std::filesystem::path& run, const Subject& subject,
                                       int threads);

// Nothing if it has not been sought.
std::optional<std::vector<FrontierPair>> ReadFrontier(const std::filesystem::path& run);

}  // namespace skidpad
