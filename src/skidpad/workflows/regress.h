#pragma once

#include "skidpad/run/run.h"
#include "skidpad/workflows/baseline.h"
#include "skidpad/workflows/comparison.h"
#include "skidpad/workflows/default_budget.h"

namespace skidpad {

inline constexpr std::string_view kRegressCommand = "regress";

struct RegressOptions {
  std::filesystem::path baseline;  // A run folder.
  SubjectName subject;             // Empty for the one that the run names, as it is now.
  std::span<const Fields> overrides;
  std::size_t passes = 200;  // How many of the baseline's are rerun.
  // By default, on roads, as many as chance explains beside those that it fixes; otherwise none.
  std::optional<std::size_t> max_new_failures;
  Tolerances tolerances;
  std::optional<Budget> budget;  // By default every chosen case is run, and a search.
  bool stop_early = false;       // Once it has failed.
  std::uint64_t seed = 1;
  RunOptions run;
  OnStart on_start;
};

enum class Shift { kNewlyFailing, kStillFailing, kFixed, kStillPassing, kOnAHair, kNotJudged };
inline constexpr std::array<std::string_view, 6> kShiftKeys{
    "newly_failing", "still_failing", "fixed", "still_passing", "flipped_on_a_hair", "not_judged"};

// One case of the baseline, run again.
struct Rerun {
  JournalEntry before;
  Outcome outcome;
  Shift shift = Shift::kNotJudged;
  std::string title;           // Of the failure, now or else before.
  std::filesystem::path file;  // Its case file, if it fails now.
};

// Failures of the new model's own search, in a place where the old one had no trouble.
struct NewTrouble {
  std::string where;
  std::vector<std::filesystem::path> files;
};

struct Regression {
  Rig rig;
  std::filesystem::path folder;
  std::size_t simulations = 0;
  std::vector<Rerun> reruns;
  std::size_t not_run = 0;  // Chosen, but beyond the budget.

  bool compares_roads = false;  // The rest is only for a baseline of roads.
  std::size_t ordinary_roads = 0;
  std::vector<Change> changes;
  Tally search;
  std::vector<NewTrouble> new_trouble;

  std::vector<std::string> doubts;    // Each completes "It cannot pass, because ...".
  std::vector<std::string> caveats;   // What is amiss with this comparison, or only guessed.
  std::vector<std::string> untested;  // What none in this domain covers.
  Judgement judgement;

  [[nodiscard]] std::size_t Count(Shift shift) const;
  [[nodiscard]] std::filesystem::path Report() const { return folder / "report.html"; }
  [[nodiscard]] std::filesystem::path Junit() const { return folder / "junit.xml"; }
  [[nodiscard]] std::filesystem::path Summary() const { return folder / "summary.md"; }
};

Json ToJson(const Regression& regression);

// Compares a model with the one that a run tested, as a run of its own, and writes the three files.
// The baseline is not touched, and its model is not needed.
Regression Regress(const RegressOptions& options);

// Each way in which it is worse, as words that complete "The model ...".
std::vector<std::string> Worsenings(const Regression& regression, const RegressOptions& options);
Judgement JudgeRegression(const Regression& regression, const RegressOptions& options);

void WriteRegressionFiles(const Regression& regression, const RegressOptions& options);
// Nothing for a run that is unfinished, or of version 1.
std::optional<Judgement> StoredJudgement(const std::filesystem::path& folder);

}  // namespace skidpad
