#include "skidpad/run/findings.h"

#include <algorithm>

namespace skidpad {
namespace {

std::size_t CellOf(double value, Interval range) {
  return static_cast<std::size_t>(
      std::clamp((value - range.low) / (range.high - range.low) * kMapCells, 0.0, kMapCells - 1.0));
}

}  // namespace

void Tally::Add(const Outcome& outcome) {
  ++(outcome.verdict == Verdict::kInvalid ? invalid : simulations);
  if (outcome.verdict == Verdict::kFail) ++(outcome.excused ? excused : failures);
  if (outcome.verdict == Verdict::kError) ++errors;
}

std::vector<const DistinctFailure*> CommonestFirst(
    const std::map<Json, DistinctFailure>& failures) {
  std::vector<const DistinctFailure*> sorted;
  sorted.reserve(failures.size());
  for (const auto& [key, failure] : failures) sorted.push_back(&failure);
  std::ranges::stable_sort(sorted, std::greater(), &DistinctFailure::count);
  return sorted;
}

Findings::Findings(std::filesystem::path run_folder, const CaseRunner& runner)
    : maps(runner.FeatureMaps()),
      grids(maps.size()),
      folder(std::move(run_folder)),
      runner_(&runner) {}

void Findings::Add(const JournalEntry& entry) {
  const Outcome& outcome = entry.outcome;
  total.Add(outcome);
  by_stage[entry.stage].Add(outcome);
  if (outcome.verdict != Verdict::kPass && outcome.verdict != Verdict::kFail) return;

  Description description = runner_->Describe(entry.test, outcome);
  for (std::size_t i = 0; i < description.map_places.size(); ++i) {
    const Vec2 place = description.map_places[i];
    grids[i][CellOf(place.x, maps[i].x.range)][CellOf(place.y, maps[i].y.range)].Add(outcome);
  }
  if (outcome.verdict != Verdict::kFail) return;

  if (!outcome.excused) case_paths.push_back(CasePath(folder, entry).string());
  DistinctFailure& failure = (outcome.excused ? excused : distinct)[description.key];
  if (failure.count++ == 0 || description.difficulty < failure.description.difficulty) {
    failure.example = entry;
    failure.description = std::move(description);
  }
}

Findings ReadFindings(const std::filesystem::path& run_folder, const CaseRunner& runner) {
  Findings findings(run_folder, runner);
  JournalReader journal(run_folder);
  while (const std::optional<JournalEntry> entry = journal.Next()) findings.Add(*entry);
  return findings;
}

}  // namespace skidpad
