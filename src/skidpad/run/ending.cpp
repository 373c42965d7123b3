#include "skidpad/run/ending.h"

#include "skidpad/base/fields.h"
#include "skidpad/run/budget.h"

namespace skidpad {
namespace {

constexpr std::string_view kEndFile = "end.json";

}  // namespace

void MarkFinished(const Findings& findings) {
  WriteRunFile(findings.folder, kEndFile, {{"simulations", findings.total.simulations}});
}

bool IsFinished(const std::filesystem::path& folder, const Tally& total, bool reached_last_stage) {
  // The stages of a timed test leave this much for shrinking.
  constexpr double kLeastSpentShare = 0.84;
  const auto noted = [&](std::string_view file, std::string_view key) -> std::optional<double> {
    const std::optional<Json> stored = ReadRunFile(folder, file);
    if (!stored) return std::nullopt;
    return Fields(*stored, (folder / file).string(), {key}).Number(key, {0, 1e18});
  };
  const auto simulations = static_cast<double>(total.simulations);
  if (const auto at_end = noted(kEndFile, "simulations")) return simulations >= *at_end;
  const auto budget =
      Budget::Parse(PlainText(ReadManifest(folder).settings.value("budget", Json())));
  if (budget && budget->unit == Budget::Unit::kSimulations) return simulations >= budget->amount;
  const std::optional<double> seconds = noted(kClockName, "seconds");
  if (budget && seconds && *seconds < kLeastSpentShare * budget->amount) return false;
  return reached_last_stage;
}

}  // namespace skidpad
