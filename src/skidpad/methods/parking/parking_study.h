#pragma once

#include "skidpad/methods/parking/model_selection.h"
#include "skidpad/methods/parking/parking_search.h"
#include "skidpad/report/results_table.h"
#include "skidpad/run/study.h"

namespace skidpad::parking {

enum class StudyPart { kComparison, kSelection };
inline constexpr std::array<std::string_view, 2> kStudyPartNames{"comparison", "selection"};

struct StudyOptions {
  std::vector<SearchPlan> compared;  // Empty to leave the comparison out.
  int runs = 20;                     // Of each compared plan, with seeds from `seed` up.

  std::optional<SurrogateOptions> grid_base;  // Empty to leave the selection out.
  std::size_t models = 160;                   // A larger grid is sampled.
  Criterion select_by = Criterion::kGap;
  int model_runs = 1;  // Searches with each chosen model.

  std::size_t tests = 50;
  std::optional<int> rounds;  // In place of each strategy's own.
  std::uint64_t seed = 1;
  std::filesystem::path folder;
};

// Counts, and then percentages.
struct StudyMeasure {
  std::string_view key;
  std::string_view label;
};
inline constexpr std::array<StudyMeasure, 6> kStudyMeasures{
    {{"failures", "Failures"},
     {"new_failures", "New failures"},
     {"input_coverage", "Input coverage, %"},
     {"input_entropy", "Input entropy, %"},
     {"output_coverage", "Output coverage, %"},
     {"output_entropy", "Output entropy, %"}}};

struct ComparedStrategy {
  std::string name;
  std::array<std::vector<double>, kStudyMeasures.size()> measures;  // Each by run.
  SearchResult first_run;
};

struct GridModel {
  GridStage stage;
  SurrogateOptions options;
  SurrogateScores scores;
  std::optional<Criterion> shortlisted_by;
  bool won_stage = false;
  std::optional<double> failure_rate;  // Of its tests, if it guided a search.
};

struct StudyResult {
  std::vector<ComparedStrategy> strategies;
  std::vector<GridModel> models;
  std::vector<ResultsTable> tables;
  std::filesystem::path report;
};

// Its searches and models. Each grid starts from the winner of the one before, so the selection
// takes four rounds. Running them fills `result`. The arguments must outlive the jobs.
StudyJobs JobsOf(const Testbed& testbed, const StudyOptions& options, StudyResult& result);

// Fills in the tables, and writes them, the page and the selected surrogate's settings.
void WriteStudyReport(const Testbed& testbed, const StudyOptions& options, StudyResult& result);

}  // namespace skidpad::parking
