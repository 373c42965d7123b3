#pragma once

// What `regress` takes from the run that it compares with.

#include <set>

#include "skidpad/workflows/kinds.h"
#include "skidpad/workflows/run_report.h"

namespace skidpad {

struct Baseline {
  // `runner` only describes outcomes. The cases get `overrides`.
  Baseline(std::filesystem::path run_folder, const CaseRunner& runner,
           std::span<const Fields> overrides, std::size_t most_passes, std::uint64_t seed);

  std::filesystem::path folder;
  Manifest manifest;
  bool finished = false;
  Tally total;
  std::optional<Domain> domain;  // Of a run of roads, as it stored it.
  bool has_ordinary_stage = false;

  std::vector<JournalEntry> ordinary;  // The first few hundred.
  // All its failures, a key at a time, mixed with some of its passes, the closest calls first.
  std::vector<JournalEntry> chosen;
  std::set<std::string> known_trouble;  // Where it failed or crossed the line.
};

// Such as "in a left bend". So coarse that a search does not miss one by chance.
std::string TroubleOf(const RoadResult& result);

// The words of the hazard that may be behind a drive's trouble, such as "in rain". Empty if none.
std::string HazardOf(const Conditions& conditions);

}  // namespace skidpad
