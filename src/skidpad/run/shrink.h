#pragma once

#include <functional>
#include <span>

#include "skidpad/run/method.h"
#include "skidpad/run/run_folder.h"

namespace skidpad {

// With a careful driver's drive for each, that is still under 200 drives.
inline constexpr std::size_t kMaxShrinkRuns = 99;

// Holds the simplest form so far of a failing case. A method offers it simpler ones.
class Shrinker {
 public:
  // `outcome` is the case's on this runner, which must outlive the shrinker.
  Shrinker(const CaseRunner& runner, Case test, Outcome outcome, std::function<bool()> out_of_time);

  [[nodiscard]] const Case& test() const { return test_; }
  [[nodiscard]] const Outcome& outcome() const { return outcome_; }
  [[nodiscard]] std::size_t runs() const { return runs_; }
  [[nodiscard]] bool exhausted() const;

  // Runs the case, and keeps it if it fails the same way. Once exhausted, it runs nothing.
  bool Try(Case simpler);

  // Drops ever smaller groups of `parts`. `build` makes the case that has only the given ones.
  void DropParts(std::vector<int> parts, const std::function<Case(std::span<const int>)>& build);

 private:
  const CaseRunner& runner_;
  Case test_;
  Outcome outcome_;
  Json mode_;
  std::function<bool()> out_of_time_;
  std::size_t runs_ = 1;  // The one that gave the first outcome.
};

// The simplest form of a failure that was found. `failing.outcome` must be this runner's.
CaseFile Shrink(const CaseRunner& runner, const CaseFile& failing,
                std::function<bool()> out_of_time = {});

// Where a run keeps a failure's simplest form.
std::filesystem::path ShrunkPath(const std::filesystem::path& folder, const JournalEntry& entry);
std::optional<CaseFile> ReadShrunk(const std::filesystem::path& folder, const JournalEntry& entry);

}  // namespace skidpad
