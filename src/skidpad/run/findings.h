#pragma once

#include <array>
#include <map>

#include "skidpad/run/method.h"
#include "skidpad/run/run_folder.h"

namespace skidpad {

struct Tally {
  std::size_t simulations = 0;
  std::size_t failures = 0;  // Without the excused ones.
  std::size_t excused = 0;
  std::size_t invalid = 0;
  std::size_t errors = 0;

  void Add(const Outcome& outcome);
  // The drives that count in a rate.
  [[nodiscard]] std::size_t judged() const { return simulations - excused - errors; }
};

// The cases that share a key.
struct DistinctFailure {
  std::size_t count = 0;
  JournalEntry example;
  Description description;
};

std::vector<const DistinctFailure*> CommonestFirst(const std::map<Json, DistinctFailure>& failures);

inline constexpr int kMapCells = 10;  // Along each axis.

// What a run has found so far.
class Findings {
 public:
  using Grid = std::array<std::array<Tally, kMapCells>, kMapCells>;  // By x, then y.

  Findings(std::filesystem::path run_folder, const CaseRunner& runner);

  void Add(const JournalEntry& entry);

  Tally total;
  std::map<std::string, Tally, std::less<>> by_stage;
  std::map<Json, DistinctFailure> distinct;  // By key.
  std::map<Json, DistinctFailure> excused;
  std::vector<std::string> case_paths;
  std::vector<FeatureMap> maps;
  std::vector<Grid> grids;  // One for each map.
  std::filesystem::path folder;

 private:
  const CaseRunner* runner_;
};

// Of a run's whole journal.
Findings ReadFindings(const std::filesystem::path& run_folder, const CaseRunner& runner);

}  // namespace skidpad
