#pragma once

#include "skidpad/report/page.h"
#include "skidpad/run/study.h"
#include "skidpad/workflows/billboard_attack.h"

namespace skidpad::billboard {

enum class StudyPart { kScenarios, kCutOn, kNoise, kManeuvers };
inline constexpr std::array<std::string_view, 4> kStudyPartNames{"scenarios", "cut-on", "noise",
                                                                 "maneuvers"};

struct StudyOptions {
  int worlds = 3;  // One patch in each, for every cell of every table.
  int maneuver_worlds = 3;
  int runs = 10;
  std::uint64_t seed = 1;               // Of the first world.
  AttackOptions attack;                 // What the tables do not vary.
  std::vector<StudyPart> parts;         // All, if empty.
  std::vector<std::string> techniques;  // Likewise.
  std::filesystem::path folder;
  int threads = 1;
  std::function<void(double share_done)> on_progress;
};

// One cell of a table, over its worlds.
struct StudyCell {
  StudyPart part;
  std::string scenario;
  AttackOptions attack;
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

// A set of attack runs under one folder. Running it again resumes, and can add worlds or parts.
StudyResult RunStudy(const Subject& subject, const StudyOptions& options);

// Its runs, for other processes to do. The arguments must outlive them.
StudyJobs JobsOf(const Subject& subject, const StudyOptions& options);

// The paper's Tables I to III and its multi-target results, for the cells that there are.
std::vector<Page::Table> StudyTables(const std::vector<StudyCell>& cells);

}  // namespace skidpad::billboard
