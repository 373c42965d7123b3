#pragma once

#include "skidpad/methods/roads/generator.h"
#include "skidpad/run/run.h"
#include "skidpad/workflows/default_budget.h"
#include "skidpad/workflows/run_report.h"

namespace skidpad {

struct SearchOptions {
  std::uint64_t seed = 1;
  std::optional<Budget> budget;  // By default, DefaultDrives.
  TestLimits limits;
  RunOptions run;
  std::optional<int> batch;  // Drives that share a pass of the network.
  bool shrink = true;        // Whether `test` shrinks its failures.
  bool billboards = true;
  bool find_causes = true;
  bool stop_early = false;  // Once it has failed.
  OnStart on_start;
  OnStart on_note;  // Of the card, if `test` has to fit one.
  decltype(FitOptions::on_progress) on_fit_progress;
};

// The main job: the doctor's check, random roads for a failure rate, billboards if the subject has
// a camera, a search of roads, and then shrinking and causes.
RunSummary TestSubject(const Subject& given, const Domain& domain, SearchOptions options);
// All of `skidpad test`: that, after fitting a card for a model that has none.
RunSummary Test(SubjectName name, std::span<const Fields> overrides, const SearchOptions& options);

// One generator alone, on any subject.
RunSummary SearchRoads(const Subject& subject, const Domain& domain,
                       const GeneratorEntry& generator, const SearchOptions& options);

}  // namespace skidpad
