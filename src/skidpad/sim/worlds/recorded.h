#pragma once

#include <filesystem>

#include "skidpad/sim/centre_line.h"
#include "skidpad/sim/lighting.h"

namespace skidpad {

// The look of a folder that `skidpad world` wrote, for any road. Throws an InputError for another.
std::shared_ptr<const World> RecordedWorld(const std::filesystem::path& folder);
// The same recording on one of its stretches or, with none, as a look.
std::shared_ptr<const World> OnStretch(const World& recorded, std::optional<std::size_t> stretch);

// By content, wherever it is.
bool IsSameWorld(const World& a, const World& b);

// What painters need to know of any world.
Lighting LightingOf(const Scene& scene);
CentreLine CentreLineOf(const Scene& scene);

}  // namespace skidpad
