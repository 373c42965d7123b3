#pragma once

#include "skidpad/run/run.h"
#include "skidpad/workflows/kinds.h"

namespace skidpad {

inline constexpr std::string_view kRegressCommand = "regress";

struct RegressOptions {
  std::filesystem::path baseline;  // A run folder.
  SubjectName subject;             // Empty for the one that the run names, as it is now.
  std::span<const Fields> overrides;
  std::size_t passes = 200;  // How many of the baseline's are rerun.
  std::size_t max_new_failures = 0;
  std::optional<Budget> budget;  // By default every chosen case is run.
  std::uint64_t seed = 1;
  RunOptions run;
};

enum class Change { kNewlyFailing, kStillFailing, kFixed, kStillPassing, kNotJudged };
inline constexpr std::array<std::string_view, 5> kChangeKeys{
    "newly_failing", "still_failing", "fixed", "still_passing", "not_judged"};

// One case of the baseline, run again.
struct Rerun {
  JournalEntry before;
  Outcome outcome;
  Change change = Change::kNotJudged;
  std::string title;           // Of the failure, now or else before.
  std::filesystem::path file;  // Its case file, if it fails now.
};

struct Regression {
  Rig rig;
  std::vector<Rerun> reruns;
  std::size_t not_run = 0;  // Chosen, but beyond the budget.
  std::filesystem::path folder;
  std::vector<std::string> notes;
  bool passed = false;  // At most the allowed new failures.
  std::string verdict;

  [[nodiscard]] std::size_t Count(Change change) const;
  [[nodiscard]] std::filesystem::path Report() const { return folder / "report.html"; }
  [[nodiscard]] std::filesystem::path Junit() const { return folder / "junit.xml"; }
  [[nodiscard]] std::filesystem::path Summary() const { return folder / "summary.md"; }
};

// Runs a run's failures and some of its passes again, as a run of its own, and writes the three
// files. The baseline and its model are not touched, and that model is not needed.
Regression Regress(const RegressOptions& options);

void WriteRegressionFiles(const Regression& regression, const RegressOptions& options);

}  // namespace skidpad
