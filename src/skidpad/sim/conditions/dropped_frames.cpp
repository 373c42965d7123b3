#include "skidpad/sim/conditions/condition.h"

namespace skidpad {

Condition DroppedFramesCondition() {
  return {.name = "dropped_frames",
          .unit = "%",
          .meaning = "Of the steps, in which the car keeps its last command",
          .words = "with dropped frames",
          .range = {0, 98},
          .everyday = {0, 20},
          .noticeable = 5,
          .strong = 12,
          .relay = [](double level, Rng rng) -> Relay {
            return [level, rng, last = std::optional<Controls>()](Controls asked, double) mutable {
              if (!rng.Chance(level / 100) || !last) last = asked;
              return *last;
            };
          }};
}

}  // namespace skidpad
