#include "skidpad/sim/oracles/oracle.h"

namespace skidpad {

OracleKind StopLineOracle() {
  return {kOverran, "Runs over the stop line",
          [](const Course& course) -> Oracle {
            if (!course.scene.stop_line_m) return {};
            return [course](const DriveSample& sample, Measures& measures) {
              measures[kStopLineGap] =
                  course.scene.stop_line_m.value() - sample.place.along_m - course.car.body.front_m;
              return measures[kStopLineGap] < 0;
            };
          },
          [](Scene& scene, DriveSettings&) { scene.stop_line_m = scene.road->length_m(); }};
}

}  // namespace skidpad
