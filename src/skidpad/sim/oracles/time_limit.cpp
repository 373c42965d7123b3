#include "skidpad/sim/oracles/oracle.h"

namespace skidpad {

OracleKind TimeLimitOracle() {
  return {"timed-out", "Runs out of time",
          [](const Course& course) -> Oracle {
            // The competition has no time limit. Its stand-in never cuts a car that creeps down the
            // road.
            const double slowest_mps =
                course.IsSbft() ? 0.05 : std::min(course.settings.speed_limit_mps, FromKmh(30)) / 4;
            const std::optional<Interval> stretch_m = course.settings.stretch_m;
            const double limit_s =
                stretch_m ? 10 + 3 * (stretch_m->high - stretch_m->low) / course.speed_limit_mps
                          : 20 + course.scene.road->length_m() / slowest_mps;
            return
                [limit_s](const DriveSample& sample, Measures&) { return sample.time_s > limit_s; };
          },
          [](Scene&, DriveSettings& settings) { settings.stretch_m = {10, 100}; }};
}

}  // namespace skidpad
