#include "skidpad/sim/oracles/oracle.h"

namespace skidpad {

OracleKind LaneOracle() {
  return {kLeftLane, "Leaves its lane", [](const Course& course) -> Oracle {
            constexpr double kLostM =
                12;  // Beyond the road's edge, where no tolerance ends a flying drive.
            const double lost_m =
                course.settings.stretch_m ? course.scene.layout.width_m / 2 + kLostM : 1e300;
            return [lost_m, tolerance = course.settings.oob_tolerance](const DriveSample& sample,
                                                                       Measures&) {
              return sample.oob_share > tolerance || std::abs(sample.place.left_m) > lost_m;
            };
          }};
}

}  // namespace skidpad
