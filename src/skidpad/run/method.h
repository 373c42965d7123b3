#pragma once

// What a method supplies, so that budgets, threads, resuming, replay, shrinking, regression and
// reports work for it.

#include <string>
#include <vector>

#include "skidpad/base/rng.h"
#include "skidpad/run/case.h"
#include "skidpad/run/exhibit.h"

namespace skidpad {

// Two features of a case, shown as a grid. Values beyond an axis go to its last cell.
struct FeatureMap {
  struct Axis {
    std::string label;
    Interval range;
  };
  Axis x;
  Axis y;
};

struct Description {
  // Failures with the same key are the same failure, found again. Null for a pass.
  Json key;
  Json mode = key;    // Equal for failures that go wrong in the same way, however mild the case.
  std::string title;  // Written from the key.
  std::string detail;
  // Of a key's cases, the report shows the one that asks least of the subject.
  double difficulty = 0;
  std::vector<Vec2> map_places;  // One for each feature map, or none.
  // Higher for a case that is likelier to fail on another model; about 0 at the edge of failing.
  double risk = 0;
};

class Shrinker;

// Runs one kind of case on one subject. Threads call it at the same time.
class CaseRunner {
 public:
  virtual ~CaseRunner() = default;

  [[nodiscard]] virtual Outcome Run(const Case& test) const = 0;

  [[nodiscard]] virtual std::vector<FeatureMap> FeatureMaps() const = 0;
  // For a pass or a failure.
  [[nodiscard]] virtual Description Describe(const Case& test, const Outcome& outcome) const = 0;
  // Runs the case again, and keeps what there is to see.
  [[nodiscard]] virtual Exhibit Show(const Case& test, const Outcome& recorded) const = 0;

  // Whether a pass and a failure of the case lie far apart. A search seeks the edge.
  [[nodiscard]] virtual bool FlipsByFar(const Case& /*test*/, const Outcome& /*pass*/,
                                        const Outcome& /*failure*/, bool /*was_searched*/) const {
    return true;
  }
  // The same case from slightly other starts.
  [[nodiscard]] virtual std::vector<Case> FromNearbyStarts(const Case& /*test*/) const {
    return {};
  }

  // Offers the shrinker simpler forms of its case.
  [[nodiscard]] virtual Shrinkage Simplify(Shrinker& /*shrinker*/) const { return {}; }
  // SVG of the paths in two outcomes of the case, without running it. Empty if it has no path.
  [[nodiscard]] virtual std::string DrawBoth(const Case& /*test*/, const Outcome& /*before*/,
                                             const Outcome& /*after*/) const {
    return "";
  }
};

// Proposes cases. It may depend only on `rng` and on what it has observed: resuming a run shows it
// the journal again, and expects the same proposals.
class CaseSource {
 public:
  virtual ~CaseSource() = default;

  // The next batch, which may run in parallel. Empty means finished.
  virtual std::vector<Case> Propose(Rng& rng) = 0;
  // Called in the order of the proposals, for invalid ones too, until the budget ends.
  virtual void Observe(const Case& test, const Outcome& outcome) = 0;
};

}  // namespace skidpad
