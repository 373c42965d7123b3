#include "skidpad/run/shrink.h"

namespace skidpad {

Shrinker::Shrinker(const CaseRunner& runner, Case test, Outcome outcome,
                   std::function<bool()> out_of_time)
    : runner_(runner),
      test_(std::move(test)),
      outcome_(std::move(outcome)),
      mode_(runner.Describe(test_, outcome_).mode),
      out_of_time_(std::move(out_of_time)) {}

bool Shrinker::exhausted() const {
  return runs_ >= kMaxShrinkRuns || (out_of_time_ && out_of_time_());
}

bool Shrinker::Try(Case simpler) {
  if (simpler == test_ || exhausted()) return false;
  Outcome outcome = runner_.Run(simpler);
  if (outcome.verdict != Verdict::kInvalid) ++runs_;
  if (outcome.verdict != Verdict::kFail || outcome.excused != outcome_.excused ||
      runner_.Describe(simpler, outcome).mode != mode_) {
    return false;
  }
  test_ = std::move(simpler);
  outcome_ = std::move(outcome);
  return true;
}

void Shrinker::DropParts(std::vector<int> parts,
                         const std::function<Case(std::span<const int>)>& build) {
  for (auto group = std::ssize(parts); group > 0; group = group == 1 ? 0 : (group + 1) / 2) {
    for (std::ptrdiff_t first = 0; first < std::ssize(parts) && !exhausted();) {
      std::vector<int> rest = parts;
      rest.erase(rest.begin() + first, rest.begin() + std::min(first + group, std::ssize(rest)));
      if (Try(build(rest))) {
        parts = std::move(rest);
      } else {
        first += group;
      }
    }
  }
}

CaseFile Shrink(const CaseRunner& runner, const CaseFile& failing,
                std::function<bool()> out_of_time) {
  Shrinker shrinker(runner, failing.test, failing.outcome, std::move(out_of_time));
  Shrinkage shrinkage = runner.Simplify(shrinker);
  shrinkage.runs = shrinker.runs();
  return {shrinker.test(), shrinker.outcome(), failing.subject, std::move(shrinkage)};
}

std::filesystem::path ShrunkPath(const std::filesystem::path& folder, const JournalEntry& entry) {
  return folder / "shrunk" / CasePath(folder, entry).filename();
}

std::optional<CaseFile> ReadShrunk(const std::filesystem::path& folder, const JournalEntry& entry) {
  std::error_code ignored;
  if (!std::filesystem::exists(ShrunkPath(folder, entry), ignored)) return std::nullopt;
  return ReadCaseFile(ShrunkPath(folder, entry));
}

}  // namespace skidpad
