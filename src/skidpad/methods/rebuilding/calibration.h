#pragma once

#include <bitset>
#include <span>

#include "skidpad/methods/rebuilding/tracking.h"

namespace skidpad::rebuilding {

struct Calibration {
  Rig rig;
  std::bitset<kRigKeys> fitted;  // By key. The others are as they were given or assumed.
  // For each column, the share of the frame's height at which the car's own body begins.
  std::vector<double> bonnet_tops;

  [[nodiscard]] double bonnet() const { return std::ranges::min(bonnet_tops) - 0.5; }
};

// Fits the keys of `assumed` that were not `given` and that the footage shows. Throws an InputError
// if it shows no moving ground.
Calibration Calibrate(const Footage& footage, std::span<const Clip> clips, const Rig& assumed,
                      std::bitset<kRigKeys> given, int threads);

}  // namespace skidpad::rebuilding
