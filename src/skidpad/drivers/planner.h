#pragma once

#include <memory>

#include "skidpad/sim/driver.h"

namespace skidpad {

// How the planner drives. The defaults imitate BeamNG.AI.
struct PlannerTuning {
  // Its line is the lane's centre, smoothed, which cuts towards the inside of bends.
  double line_smoothing_m = 9.2;
  double line_recentring = 0.28;  // The share of that cut's slow average that is taken back.
  double max_inward_m = 0.19;     // Towards the oncoming lane.
  double max_outward_m = 2.33;

  // Its speed comes from these shares of risk times g.
  double cornering_share = 0.75;
  double braking_share = 0.30;
  double curvature_reach_m = 5;
  double pedal_per_mps = 0.10;

  // It steers by the bearing to a point on its line.
  double steering_gain = 1.55;
  double look_ahead_s = 0.54;
  double min_look_ahead_m = 4.5;
};

// A driver that knows the whole road, and slows for bends according to the task's risk.
std::unique_ptr<Driver> MakePlanner(const PlannerTuning& tuning = {});

}  // namespace skidpad
