#pragma once

#include <filesystem>
#include <memory>
#include <span>
#include <string>

#include "skidpad/sim/driver.h"

namespace skidpad {

// How the planner drives. docs/reference/planner.md explains each value.
struct PlannerTuning {
  double line_smoothing_m = 0;
  double line_recentring = 0;
  double line_shift_m = 0;
  double max_inward_m = 0;
  double outward_growth = 0;
  double cut_risk_exponent = 0;
  double cornering_share = 0;
  double braking_share = 0;
  double grip_risk_exponent = 0;
  double curvature_smoothing_m = 0;
  double stop_beyond_m = 0;
  double speed_lead_s = 0;
  double throttle_per_mps = 0;
  double brake_per_mps = 0;
  double throttle_lift = 0;
  double steering_gain = 0;
  double look_ahead_s = 0;
  double min_look_ahead_m = 0;
  // From version 2 of the file. At 0, each has no effect.
  double short_cut = 0;
  double short_cut_m = 0;
  double short_cut_gap_m = 0;
  double careful_below_risk = 0;

  bool operator==(const PlannerTuning&) const = default;
};

struct PlannerParameter {
  std::string_view name;
  double PlannerTuning::* value;
  Interval range;
  int since_version = 1;
  bool is_fitted = true;
};
std::span<const PlannerParameter> PlannerParameters();

// Fitted to BeamNG.AI.
const PlannerTuning& BundledPlannerTuning();
// The name of the one of release 0.1.0, on which its stored cases replay.
inline constexpr std::string_view kFirstPlanner = "planner-1";
// The middle of every range, which knows no recorded drive.
PlannerTuning UnfittedPlannerTuning();

// A bundled one, or a file's.
PlannerTuning PlannerNamed(const std::string& name);
// A planner's TOML file.
PlannerTuning ParsePlannerTuning(std::string_view text, const std::string& where);
std::string ToText(const PlannerTuning& tuning);

// A driver that knows the whole road, and slows for bends according to the task's risk.
std::unique_ptr<Driver> MakePlanner(const PlannerTuning& tuning = BundledPlannerTuning());

}  // namespace skidpad
