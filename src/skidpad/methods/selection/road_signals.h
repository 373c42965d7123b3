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

// How a selector's planner drives each road.
struct Rehearsal {
  PlannerTuning tuning;
  bool has_three_risks = false;  // As selectors of version 1 were trained. Otherwise one.
};

// Without a rehearsal, the options' subject drives each road once.
std::vector<RoadSignals> ReadSignals(Roads records, const std::optional<Rehearsal>& rehearsal,
                                     const SelectorOptions& options);

}  // namespace skidpad::selection
