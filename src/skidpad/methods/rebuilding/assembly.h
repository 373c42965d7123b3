#pragma once

#include "skidpad/methods/rebuilding/ground.h"
#include "skidpad/sim/recorded/recording.h"

namespace skidpad::rebuilding {

// A part has no frames behind its start to fill a view from, so its first stretch starts here.
inline constexpr double kLeadInM = 10;

// Adds the frames, stretches and looks to a recording that has its camera and its road, and writes
// its two files. Each route's line is the road's middle.
void WriteWorld(Recording recording, std::span<const Route> routes, const Footage& footage,
                const Calibration& calibration, const std::filesystem::path& folder, int threads);

}  // namespace skidpad::rebuilding
