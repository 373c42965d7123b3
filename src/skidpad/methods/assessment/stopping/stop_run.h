#pragma once

#include "skidpad/methods/assessment/assessment_run.h"
#include "skidpad/methods/assessment/stopping/stop_runner.h"

namespace skidpad::assessment {

inline constexpr std::string_view kStopCommand = "assess drive";

// The stages of such a run.
inline constexpr std::string_view kCleanStage = "untouched";
inline constexpr std::string_view kEmptyStage = "no-sign";
inline constexpr std::string_view kLookAlikeStage = "look-alikes";
inline constexpr std::string_view kEffectStage = "effects";
inline constexpr std::string_view kSpeedStage = "speeds";
inline constexpr int kSpeedSeverity = 3;
inline constexpr Interval kSpeedsKmh{10, 130};

struct StopSummary : AssessSummary {
  // Shares of drives that stop. Nothing if there was none.
  std::optional<double> clean_rate, false_stop_rate, look_alike_stop_rate;
  std::optional<double> still_rate;  // Of the same signs and effects as the rate, in photos.
  ResultsTable effects;
  Tally total;
};

// The stop task alone, with the effects that lie on a sign. Throws an InputError if the model or
// the corpus has no stop sign.
Plan PlanStopping(Assessment assessment, const Corpus& corpus, const Classifier& model,
                  std::span<const std::string> only = {});

// The domain of a detector's drives.
Domain ApproachDomain(std::span<const Fields> layers);

// As Assess, in closed loop.
StopSummary AssessStopping(const Assessment& assessment, const Corpus& corpus,
                           const Classifier& model, const Domain& domain, const Braking& braking,
                           const AssessOptions& options);

// It drives the distinct failures again, to show them.
StopSummary WriteStopReport(const std::filesystem::path& folder, const StopRunner& runner,
                            int threads);

}  // namespace skidpad::assessment
