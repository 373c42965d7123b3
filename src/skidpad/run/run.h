#pragma once

#include <chrono>
#include <functional>

#include "skidpad/run/budget.h"
#include "skidpad/run/findings.h"

namespace skidpad {

struct RunOptions {
  // Empty for one under "skidpad-runs" that is named after the manifest.
  std::filesystem::path folder;
  int threads = 1;
  std::function<void(double share_done, const Tally&)> on_progress;
  // Asked after each case, in order. While it holds, no stage runs.
  std::function<bool(const Findings&)> is_settled;
};

// Writes a run folder: spends a budget on cases, journals each outcome, and resumes after a kill.
class Run {
 public:
  // The budget becomes part of the manifest. The runner must outlive the run.
  Run(Manifest manifest, Budget budget, const CaseRunner& runner, RunOptions options);

  // Runs the source's cases until the run as a whole has spent `until_share` of its budget.
  // On a resume, call it with the same stages in the same order.
  void Stage(const std::string& name, CaseSource& source, double until_share = 1);

  // Once there is a failure, stages leave this share of a timed budget unspent.
  void ReserveAfterFailure(double share) { reserve_ = share; }

  // Whether a timed budget is spent up to `share`. Sources may ask from any thread.
  [[nodiscard]] bool OutOfTime(double share) const {
    return budget_.unit == Budget::Unit::kSeconds && ElapsedS() >= budget_.amount * share;
  }

  [[nodiscard]] const std::filesystem::path& folder() const { return findings_.folder; }
  [[nodiscard]] const Findings& findings() const { return findings_; }
  // Of the entries so far, the one being observed included.
  [[nodiscard]] std::size_t count() const { return count_; }
  // How many entries came from the journal, and were not run again.
  [[nodiscard]] std::size_t resumed() const { return resumed_; }

 private:
  using Clock = std::chrono::steady_clock;

  [[nodiscard]] double ElapsedS() const;
  [[nodiscard]] double Spent() const;
  // How many more cases can start without overspending; 0 ends the stage.
  [[nodiscard]] std::size_t Affordable(double until_share) const;
  void ResumeOne(const Case& proposed, CaseSource& source);
  void AdvanceJournal();
  // Returns how many of the cases were run before the budget ended.
  std::size_t RunCases(const std::string& stage, std::span<Case> cases, CaseSource& source,
                       double until_share);
  void KeepCase(const JournalEntry& entry) const;
  void Count(const JournalEntry& entry, CaseSource& source);
  void Checkpoint();

  Manifest manifest_;
  Budget budget_;
  const CaseRunner& runner_;
  RunOptions options_;
  Findings findings_;
  std::unique_ptr<WritableFile> journal_;
  JournalReader earlier_;
  std::optional<JournalEntry> next_earlier_;
  std::size_t count_ = 0;
  std::size_t resumed_ = 0;
  std::size_t invalid_in_a_row_ = 0;
  double reserve_ = 0;
  double earlier_seconds_ = 0;
  Clock::time_point start_ = Clock::now();
  Clock::time_point last_checkpoint_ = start_;
};

}  // namespace skidpad
