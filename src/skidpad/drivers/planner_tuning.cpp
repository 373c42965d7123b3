#include <nlohmann/json.hpp>

#include "skidpad/base/fields.h"
#include "skidpad/base/toml.h"
#include "skidpad/drivers/planner.h"

namespace skidpad {
namespace {

constexpr int kPlannerFormatVersion = 2;

constexpr std::string_view kBundled =
#include "planner.toml.inc"
    ;

constexpr std::string_view kFirst =
#include <algorithm>
#include "planner-1.toml.inc"
    ;

std::span<const PlannerParameter> ParametersOf(int version) {
  const auto count = std::ranges::count_if(
      PlannerParameters(), [&](const auto& one) { return one.since_version <= version; });
  return PlannerParameters().first(count);
}

PlannerTuning TuningFrom(const Json& toml, const std::string& where) {
  if (!toml.contains("planner")) {
    throw InputError("{}: has no [planner] table. If it is a model's card, name the model itself",
                     where);
  }
  CheckFormatVersion(toml, where, kPlannerFormatVersion);
  const auto parameters = ParametersOf(toml.value("format_version", 1));
  std::vector<std::string_view> names;
  for (const PlannerParameter& parameter : parameters) names.push_back(parameter.name);
  const Fields table = Fields(toml, where, {"format_version", "planner"}).Table("planner", names);
  PlannerTuning tuning;
  for (const PlannerParameter& parameter : parameters)
    tuning.*parameter.value = table.Number(parameter.name, parameter.range);
  return tuning;
}

}  // namespace

std::span<const PlannerParameter> PlannerParameters() {
  using Tuning = PlannerTuning;
  static constexpr auto kParameters = std::to_array<PlannerParameter>({
      {"line_smoothing_m", &Tuning::line_smoothing_m, {1, 15}},
      {"line_recentring", &Tuning::line_recentring, {0, 1}},
      {"line_shift_m", &Tuning::line_shift_m, {-0.6, 0.6}},
      {"max_inward_m", &Tuning::max_inward_m, {0.05, 4}},
      {"outward_growth", &Tuning::outward_growth, {0, 1}},
      {"cut_risk_exponent", &Tuning::cut_risk_exponent, {-2, 1}},
      {"cornering_share", &Tuning::cornering_share, {0.3, 1.6}},
      {"braking_share", &Tuning::braking_share, {0.1, 1.1}},
      {"grip_risk_exponent", &Tuning::grip_risk_exponent, {0.3, 1.3}},
      {"curvature_smoothing_m", &Tuning::curvature_smoothing_m, {0.5, 10}},
      {"stop_beyond_m", &Tuning::stop_beyond_m, {0, 40}},
      {"speed_lead_s", &Tuning::speed_lead_s, {0, 1}},
      {"throttle_per_mps", &Tuning::throttle_per_mps, {0.03, 0.6}},
      {"brake_per_mps", &Tuning::brake_per_mps, {0.03, 0.6}},
      {"throttle_lift", &Tuning::throttle_lift, {0, 6}},
      {"steering_gain", &Tuning::steering_gain, {0.8, 3}},
      {"look_ahead_s", &Tuning::look_ahead_s, {0.2, 1}},
      {"min_look_ahead_m", &Tuning::min_look_ahead_m, {2.5, 7.5}},
      {"short_cut", &Tuning::short_cut, {0, 1.5}, 2},
      {"short_cut_m", &Tuning::short_cut_m, {0, 60}, 2},
      {"short_cut_gap_m", &Tuning::short_cut_gap_m, {0, 120}, 2},
      {"careful_below_risk", &Tuning::careful_below_risk, {0, 1.4}, 2, /*is_fitted=*/false},
  });
  return kParameters;
}

const PlannerTuning& BundledPlannerTuning() {
  static const PlannerTuning tuning = ParsePlannerTuning(kBundled, "planner");
  return tuning;
}

PlannerTuning UnfittedPlannerTuning() {
  PlannerTuning tuning;
  for (const PlannerParameter& parameter : PlannerParameters())
    tuning.*parameter.value = (parameter.range.low + parameter.range.high) / 2;
  return tuning;
}

PlannerTuning PlannerNamed(const std::string& name) {
  if (name == "planner") return BundledPlannerTuning();
  if (name == kFirstPlanner) return ParsePlannerTuning(kFirst, name);
  return TuningFrom(ReadToml(name), name);
}

PlannerTuning ParsePlannerTuning(std::string_view text, const std::string& where) {
  return TuningFrom(ParseToml(text, where), where);
}

std::string ToText(const PlannerTuning& tuning) {
  // The earliest version that holds it, because this text is also a planner's fingerprint.
  int version = 1;
  for (const PlannerParameter& parameter : PlannerParameters()) {
    if (tuning.*parameter.value != 0) version = std::max(version, parameter.since_version);
  }
  std::string text = fmt::format("format_version = {}\n\n[planner]\n", version);
  for (const PlannerParameter& parameter : ParametersOf(version))
    text += fmt::format("{} = {}\n", parameter.name, tuning.*parameter.value);
  return text;
}

}  // namespace skidpad
