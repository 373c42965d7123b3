#pragma once

#include "skidpad/drivers/domain.h"
#include "skidpad/methods/assessment/sign_case.h"

namespace skidpad::assessment {

inline constexpr std::string_view kStopKind = "stop";
inline constexpr std::string_view kFalseStop = "false-stop";

// The effects that lie on the sign itself.
inline constexpr std::array<std::string_view, 6> kSignEffects{"fading",   "dirt",      "stickers",
                                                              "graffiti", "occlusion", "tilt"};

// What stands beside the road. The car must stop only for the first.
enum class Roadside { kStopSign, kNothing, kBillboard, kOtherSign };
inline constexpr std::array<std::string_view, 4> kRoadsideNames{"stop-sign", "nothing", "billboard",
                                                                "other-sign"};

struct Braking {
  static constexpr Interval kDecelerations{0.5, 7.5};
  static constexpr Interval kMemories{0, 600};

  double deceleration_mps2 = 3;
  double memory_s = 5;

  [[nodiscard]] double DistanceM(double speed_mps) const {
    return speed_mps * speed_mps / (2 * deceleration_mps2);
  }
};

// One approach. The sign's seed also picks its size and its place, and the scenery.
struct StopCase {
  SignCase sign;  // If it does not count, it only probes for the highest speed.
  Roadside roadside = Roadside::kStopSign;
  Domain settings;  // Its ranges are not used.
  Conditions conditions;
  Braking braking;
};

// Distances are from the bonnet to the line, or to where it would be.
struct StopMeasures {
  // Where it stands. Past the line, where it would with the brakes on from there.
  double margin_m = 0;
  double needed_m = 0;  // To brake from its first speed.
  std::optional<double> first_seen_m, confirmed_m;
  bool seen_in_still = false;  // Of the same sign with the same effect.
  std::size_t frames = 0;
  std::string trace;
};

Case ToCase(const StopCase& test);
Json ToJson(const Braking& braking);
Json ToJson(const StopMeasures& measures);
// `overrides` replace stored settings. Errors start with `where`.
StopCase ReadStopCase(const Case& test, const std::string& where = "the case",
                      std::span<const Fields> overrides = {});
// From `deceleration` and `memory`, where they are given.
Braking ReadBraking(const Fields& fields, Braking braking = {});
StopMeasures ReadStopMeasures(const Outcome& outcome);

}  // namespace skidpad::assessment
