#pragma once

#include "skidpad/methods/rebuilding/ground.h"
#include "skidpad/methods/rebuilding/rebuilding.h"
#include "skidpad/sim/recorded/recording.h"

namespace skidpad::rebuilding {

// The map, the camera, and real frames beside rebuilt ones, as one HTML file.
std::string WorldPage(const RebuiltWorld& world, const std::filesystem::path& source,
                      std::span<const Route> routes,
                      const std::shared_ptr<const StoredRecording>& recording);

}  // namespace skidpad::rebuilding
