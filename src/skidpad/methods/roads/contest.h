#pragma once

// Generators × subjects × repetitions under equal budgets. Each repetition is a run of its own.

#include "skidpad/methods/roads/generator.h"
#include "skidpad/methods/roads/score.h"
#include "skidpad/run/study.h"

namespace skidpad {

inline constexpr std::string_view kContestCommand = "roads compete";
inline constexpr std::string_view kRoadSearchCommand = "roads search";

struct ContestSubject {
  std::string label;  // Also its folder's name.
  Subject subject;
  Domain domain;
  Budget budget;
  int repetitions = 1;
};

struct ContestOptions {
  std::vector<GeneratorEntry> generators;
  std::vector<ContestSubject> subjects;
  Binning binning = Binning::kPooled;
  bool sbft_files = false;
  double patience_s = 120;  // For one batch of a generator.
  std::uint64_t seed = 1;
  std::filesystem::path folder;  // Empty for one under "skidpad-runs".
};

struct ContestResult {
  std::filesystem::path folder;
  std::vector<std::vector<Entrant>> entrants;  // For each subject.

  [[nodiscard]] std::vector<Standings> Ranked(const ContestOptions& options) const;
};

// Its repetitions, which more generators or repetitions may join later. Running them fills
// `result`. The arguments must outlive the jobs.
StudyJobs JobsOf(const ContestOptions& options, ContestResult& result);

// The standings of the repetitions that a contest's folder holds, with pooled bins.
std::vector<Standings> ReadContest(const std::filesystem::path& folder);

}  // namespace skidpad
