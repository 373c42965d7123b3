#pragma once

#include "skidpad/sim/recorded/recording.h"

namespace skidpad {

// The recorded road: the nearest frame, warped as flat ground under a sky that is far away.
Landscape WarpedFrames(std::shared_ptr<const StoredRecording> recording, Recording::Stretch stretch,
                       const Scene& scene);

// Any road: one of the looks laid along it, under one frame's horizon.
Landscape LaidLook(std::shared_ptr<const StoredRecording> recording, const Scene& scene);

// The one that a scene's seed picks.
inline std::size_t LookOf(const Recording& recording, const Scene& scene) {
  return Rng(scene.conditions.seed, "look").Index(recording.looks.size());
}

}  // namespace skidpad
