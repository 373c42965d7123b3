#pragma once

// Groups a test's failures by what they need.

#include "skidpad/workflows/test_verdict.h"

namespace skidpad {

struct CauseOptions {
  int threads = 1;
  bool wanted = true;
  bool shrink = true;
  std::function<bool()> out_of_time = [] { return false; };
};

// Ordinary causes first, the commonest on ordinary roads leading, and attacks last. They are kept
// in the run's folder, and found again only if the run or the habits have changed.
std::vector<Cause> FindCauses(const Findings& findings, const OrdinaryRoads& ordinary,
                              const Habits& habits, const Subject& subject,
                              const CauseOptions& options);

}  // namespace skidpad
