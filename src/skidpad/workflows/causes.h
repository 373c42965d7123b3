#pragma once

// Groups a test's failures by what they need.

#include "skidpad/workflows/test_verdict.h"

namespace skidpad {

struct Cause {
  struct Control {
    std::size_t drives = 0;
    std::size_t failures = 0;
  };

  std::string title;
  bool attack = false;
  std::vector<std::string> needs;
  std::filesystem::path file;  // Its smallest case.
  std::size_t count = 0;       // Failing drives, and drives that only cross the line.
  std::size_t crossings = 0;   // The latter.
  std::size_t proved = 0;      // Those that were driven again without each thing.
  std::size_t ordinary = 0;    // Those on ordinary roads.
  std::size_t ordinary_roads = 0;
  std::optional<Control> control;  // Of an attack: the same drives without it.

  // How often it strikes, as a sentence.
  [[nodiscard]] std::string Extent() const;
};

Json ToJson(const Cause& cause);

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
