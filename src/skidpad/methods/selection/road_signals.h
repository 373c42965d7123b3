#pragma once

// What the default selector reads from a road. A saved selector depends on every value's place.

#include "skidpad/drivers/planner.h"
#include "skidpad/methods/selection/selector.h"

namespace skidpad::selection {

struct RoadSignals {
  std::vector<float> profile;    // Signed curvature, every 2 m.
  std::vector<float> offsets_m;  // Of the simulated car from its lane's centre, at the same places.
  std::vector<float> features;   // Of the shape, and of its drives.
  double excess_m = 0;           // How much further out the car went than the tolerance allows.
};

// Without a tuning, the options' subject drives the road once. A planner drives it at three risks.
RoadSignals ReadSignals(const RoadRecord& record, const std::optional<PlannerTuning>& tuning,
                        const SelectorOptions& options);

}  // namespace skidpad::selection
