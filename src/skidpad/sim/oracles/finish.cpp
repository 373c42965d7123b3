#include "skidpad/sim/oracles/oracle.h"

namespace skidpad {

OracleKind FinishOracle() {
  return {kFinished, "Finishes", [](const Course& course) -> Oracle {
            constexpr double kSbftGoalM = 8;
            return [course](const DriveSample& sample, Measures& /*measures*/) {
              const Road& road = *course.scene.road;
              if (course.settings.stretch_m)
                return sample.place.along_m >= course.settings.stretch_m->high;
              if (course.IsSbft())
                return Distance(RulePosition(road, course.car, sample.state.pose),
                                road.nodes().back()) < kSbftGoalM;
              // A step before the bonnet would overhang the end of the lane.
              const double reach_m =
                  course.car.body.front_m + 1 + sample.state.speed_mps * course.dt_s;
              return sample.oob_share <= course.settings.oob_tolerance &&
                     sample.place.along_m + reach_m >= road.length_m();
            };
          }};
}

}  // namespace skidpad
