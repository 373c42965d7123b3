#include "skidpad/sim/oracles/oracle.h"

namespace skidpad {
namespace {

// The car has not moved a metre in ten seconds. A flying start has only its time limit.
Oracle WatchForAStall(const Course& course) {
  if (course.settings.stretch_m) return {};
  return [course, anchor = Vec2(), since_s = 0.0](const DriveSample& sample, Measures&) mutable {
    const Vec2 position = RulePosition(*course.scene.road, course.car, sample.state.pose);
    if (sample.time_s == 0 || Dot(position - anchor, position - anchor) > 1) {
      anchor = position;
      since_s = sample.time_s;
    }
    return sample.time_s - since_s > 10;
  };
}

}  // namespace

OracleKind StallOracle() { return {"stalled", "Stops", WatchForAStall}; }

}  // namespace skidpad
