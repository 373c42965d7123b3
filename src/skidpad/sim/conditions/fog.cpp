#include "skidpad/sim/conditions/condition.h"

namespace skidpad {

Condition FogCondition() {
  return {.name = "fog",
          .meaning = "0 is clear, and at 1 one sees 40 m",
          .words = "in fog",
          .range = {0, 1},
          .everyday = {0, 0.75},
          .noticeable = 0.2,
          .strong = 0.4,
          .is_weather = true};
}

}  // namespace skidpad
