#pragma once

#include "skidpad/methods/assessment/alignment.h"
#include "skidpad/methods/assessment/procedure.h"
#include "skidpad/report/results_table.h"
#include "skidpad/report/summary.h"
#include "skidpad/run/budget.h"

namespace skidpad::assessment {

inline constexpr std::string_view kAssessCommand = "assess";
inline constexpr std::string_view kPlanFile = "plan.json";

struct AssessOptions {
  ProcedureOptions procedure;
  std::vector<std::string> functions;  // Empty for all that the knowledge graph calls for.
  std::uint64_t seed = 1;
  std::optional<Budget> budget;  // In cases or time. By default every photo is finished.
  std::filesystem::path folder;
  int threads = 1;
  std::function<void(double share_done, std::size_t cases, std::size_t failures)> on_progress;
};

struct AssessSummary {
  std::vector<Alignment> alignments;
  ResultsTable table;
  std::string headline;
  std::vector<std::string> notes;
  std::vector<std::string> skipped;
  std::size_t cases = 0;
  std::size_t judged = 0;             // Photos, also those that are wrong untouched.
  std::vector<std::string> failures;  // The paths of their case files.
  // The failures of each task and function, commonest first.
  std::vector<RunSummary::Distinct> distinct;
  std::filesystem::path report;
  std::size_t resumed = 0;
};

bool IsAssessmentFinished(const std::filesystem::path& folder);

// What cases and runs store about the model.
Json SubjectOf(const Classifier& classifier);

// Runs or resumes the assessment, and writes its report. Decision makers and the alignment test
// decide no case, so they may differ when a run is resumed.
AssessSummary Assess(const Assessment& assessment, const Corpus& corpus,
                     const Classifier& classifier, const AssessOptions& options);

// From the folder alone. The model is not run again.
AssessSummary WriteAssessmentReport(const std::filesystem::path& folder);

}  // namespace skidpad::assessment
