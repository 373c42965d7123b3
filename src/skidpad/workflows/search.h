#pragma once

#include "skidpad/run/run.h"
#include "skidpad/workflows/run_report.h"

namespace skidpad {

struct SearchOptions {
  std::uint64_t seed = 1;
  // By default a minute. A driver without a network would fill a disk in that time, and gets
  // 10,000 simulations.
  std::optional<Budget> budget;
  std::size_t max_failures = 0;  // Distinct ones.
  RunOptions run;
  bool shrink = true;  // Whether `test` shrinks its distinct failures.
};

// The main job: the doctor's check, random roads for a failure rate, billboards if the subject has
// a camera, a search of roads, and then shrinking.
RunSummary TestSubject(const Subject& subject, const Domain& domain, const SearchOptions& options,
                       bool billboards = true);

// One generator alone, on any subject.
RunSummary SearchRoads(const Subject& subject, const Domain& domain, std::string_view generator,
                       const SearchOptions& options);

}  // namespace skidpad
