#include "skidpad/run/run.h"

#include "skidpad/base/error.h"
#include "skidpad/base/fields.h"
#include "skidpad/base/parallel.h"
#include "skidpad/run/folder_checks.h"

namespace skidpad {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kMaxInvalidInARow = 10'000;

Manifest WithBudget(Manifest manifest, Budget budget) {
  manifest.settings["budget"] = budget.Text();
  return manifest;
}

}  // namespace

Run::Run(Manifest manifest, Budget budget, const CaseRunner& runner, RunOptions options)
    : manifest_(WithBudget(std::move(manifest), budget)),
      budget_(budget),
      runner_(runner),
      options_(std::move(options)),
      findings_(options_.folder.empty() ? manifest_.DefaultFolder() : options_.folder, runner),
      journal_(OpenRunFolder(folder(), manifest_)),
      earlier_(folder()) {
  if (const std::optional<Json> clock = ReadRunFile(folder(), kClockName)) {
    earlier_seconds_ =
        Fields(*clock, (folder() / kClockName).string(), {"seconds"}).Number("seconds", {0, 1e18});
  }
  AdvanceJournal();
}

double Run::ElapsedS() const {
  return earlier_seconds_ + std::chrono::duration<double>(Clock::now() - start_).count();
}

double Run::Spent() const {
  return budget_.unit == Budget::Unit::kSeconds ? ElapsedS()
                                                : static_cast<double>(findings_.total.simulations);
}

std::size_t Run::Affordable(double until_share) const {
  if (options_.is_settled && options_.is_settled(findings_)) return 0;
  if (budget_.unit == Budget::Unit::kSeconds && !findings_.distinct.empty())
    until_share = std::min(until_share, 1 - reserve_);
  // A share such as 0.4 + 0.2 is a hair over what it means.
  const double left = budget_.amount * until_share * (1 - 1e-14) - Spent();
  if (left <= 0) return 0;
  return budget_.unit == Budget::Unit::kSeconds ? SIZE_MAX
                                                : static_cast<std::size_t>(std::ceil(left));
}

void Run::AdvanceJournal() {
  next_earlier_ = earlier_.Next();
  if (next_earlier_) return;
  journal_->Truncate(earlier_.bytes_read());
  if (resumed_ > 0) start_ = Clock::now();  // Reading the journal is not charged again.
}

void Run::ResumeOne(const Case& proposed, CaseSource& source) {
  const JournalEntry& entry = next_earlier_.value();
  if (entry.test != proposed &&
      WithoutPlaces(ToJson(entry.test)) != WithoutPlaces(ToJson(proposed))) {
    throw InputError(
        "{}: case {} of the journal is not the one that this build proposes, so the run cannot be "
        "resumed. Choose another --out",
        folder().string(), entry.index);
  }
  // Case files are not synced, so a power cut can leave one missing or empty.
  std::error_code missing;
  if (entry.outcome.verdict == Verdict::kFail &&
      (fs::file_size(CasePath(folder(), entry), missing) == 0 || missing))
    KeepCase(entry);
  Count(entry, source);
  ++resumed_;
  AdvanceJournal();
}

void Run::KeepCase(const JournalEntry& entry) const {
  WriteFileAtomically(CasePath(folder(), entry),
                      ToText(CaseFile{entry.test, entry.outcome, manifest_.subject}),
                      Durability::kKillOnly);
}

void Run::Count(const JournalEntry& entry, CaseSource& source) {
  ++count_;
  findings_.Add(entry);
  source.Observe(entry.test, entry.outcome);
  invalid_in_a_row_ = entry.outcome.verdict == Verdict::kInvalid ? invalid_in_a_row_ + 1 : 0;
  if (invalid_in_a_row_ >= kMaxInvalidInARow) {
    throw InputError("'{}' proposed {} invalid cases in a row. The last: {}", entry.stage,
                     invalid_in_a_row_, entry.outcome.reason);
  }
}

void Run::Checkpoint() {
  journal_->Sync();
  if (budget_.unit == Budget::Unit::kSeconds)
    WriteRunFile(folder(), kClockName, {{"seconds", ElapsedS()}});
  last_checkpoint_ = Clock::now();
}

std::size_t Run::RunCases(const std::string& stage, std::span<Case> cases, CaseSource& source,
                          double until_share) {
  const std::size_t first = count_;
  ParallelStream(
      cases.size(), options_.threads,
      [&](std::size_t i) {
        JournalEntry entry{first + i, stage, std::move(cases[i])};
        entry.outcome = runner_.Run(entry.test);
        std::string line = ToText(entry);
        return std::pair(std::move(entry), std::move(line));
      },
      [&](std::size_t, const std::pair<JournalEntry, std::string>& result) {
        const auto& [entry, line] = result;
        journal_->Append(line);
        if (entry.outcome.verdict == Verdict::kFail) KeepCase(entry);
        Count(entry, source);
        if (Clock::now() - last_checkpoint_ > std::chrono::seconds(1)) Checkpoint();
        if (options_.on_progress)
          options_.on_progress(std::min(1.0, Spent() / budget_.amount), findings_.total);
        return Affordable(until_share) > 0;
      });
  return count_ - first;
}

void Run::Stage(const std::string& name, CaseSource& source, double until_share) {
  Rng rng(manifest_.seed, name);
  std::vector<Case> batch;
  std::span<Case> waiting;
  // While the journal lasts, it says where a stage ends.
  while (next_earlier_ ? next_earlier_->stage == name : Affordable(until_share) > 0) {
    if (waiting.empty()) waiting = batch = source.Propose(rng);
    if (waiting.empty()) break;
    if (next_earlier_) {
      ResumeOne(waiting.front(), source);
      waiting = waiting.subspan(1);
    } else {
      waiting = waiting.subspan(
          RunCases(name, waiting.first(std::min(waiting.size(), Affordable(until_share))), source,
                   until_share));
    }
  }
  if (count_ > resumed_) Checkpoint();
}

}  // namespace skidpad
