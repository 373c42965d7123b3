#pragma once

#include "skidpad/methods/billboard/billboard_attack.h"
#include "skidpad/report/page.h"
#include "skidpad/run/study.h"

namespace skidpad::billboard {

enum class StudyPart { kScenarios, kCutOn, kNoise, kManeuvers };
inline constexpr std::array<std::string_view, 4> kStudyPartNames{"scenarios", "cut-on", "noise",
                                                                 "maneuvers"};

struct StudyOptions {
  std::vector<Subject> subjects;  // With a label each. The tables pool them.
  int worlds = 3;                 // One patch in each, for every cell of every table.
  int maneuver_worlds = 3;
  int runs = 10;
  std::uint64_t seed = 1;               // Of the first world.
  AttackOptions attack;                 // What the tables do not vary.
  std::vector<StudyPart> parts;         // All, if empty.
  std::vector<std::string> techniques;  // Likewise.
  std::filesystem::path folder;
  int threads = 1;
};

// One cell of a table, over its worlds.
struct StudyCell {
  StudyPart part;
  std::string scenario;
  AttackOptions attack;
  const Subject* subject = nullptr;
  std::vector<Scores> by_world;
  double cpu_seconds = 0;  // A patch.
  std::optional<AttackResult> example;
};

struct StudyResult {
  std::vector<StudyCell> cells;
  std::vector<Page::Table> tables;
  std::vector<std::string> problems;  // Of runs with nothing to attack, which no table counts.
  std::filesystem::path report;
};

// What tells one study's subjects from another's.
Json SubjectsToJson(const StudyOptions& options);

// A set of attack runs under one folder, which more worlds or parts can join later. Running them
// fills the cells of `result`. The arguments must outlive the jobs.
StudyJobs JobsOf(const StudyOptions& options, StudyResult& result);
// Fills in the tables, and writes them and the page.
void WriteStudyReport(const StudyOptions& options, StudyResult& result);

// The paper's Tables I to III and its multi-target results, for the cells that there are.
std::vector<Page::Table> StudyTables(const std::vector<StudyCell>& cells);

}  // namespace skidpad::billboard
