#include <nlohmann/json.hpp>

#include "skidpad/base/fields.h"
#include "skidpad/base/toml.h"
#include "skidpad/drivers/planner.h"

namespace skidpad {
namespace {

constexpr int kPlannerFormatVersion = 1;

constexpr std::string_view kBundled =
#include "planner.toml.inc"
    ;

PlannerTuning TuningFrom(const Json& toml, const std::string& where) {
  if (!toml.contains("planner")) {
    throw InputError("{}: has no [planner] table. If it is a model's card, name the model itself",
                     where);
  }
  CheckFormatVersion(toml, where, kPlannerFormatVersion);
  std::vector<std::string_view> names;
  for (const PlannerParameter& parameter : PlannerParameters()) names.push_back(parameter.name);
  const Fields table = Fields(toml, where, {"format_version", "planner"}).Table("planner", names);
  PlannerTuning tuning;
  for (const PlannerParameter& parameter : PlannerParameters())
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

PlannerTuning ReadPlannerTuning(const std::filesystem::path& path) {
  return TuningFrom(ReadToml(path), path.string());
}

PlannerTuning ParsePlannerTuning(std::string_view text, const std::string& where) {
  return TuningFrom(ParseToml(text, where), where);
}

std::string ToText(const PlannerTuning& tuning) {
  std::string text = fmt::format("format_version = {}\n\n[planner]\n", kPlannerFormatVersion);
  for (const PlannerParameter& parameter : PlannerParameters())
    text += fmt::format("{} = {}\n", parameter.name, tuning.*parameter.value);
  return text;
}

}  // namespace skidpad
