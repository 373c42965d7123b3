#include "skidpad/sim/conditions/condition.h"

namespace skidpad {

Condition DuskCondition() {
  return {.name = "dusk",
          .meaning = "0 is midday, and 1 is just after sunset",
          .words = "at dusk",
          .range = {0, 1},
          .usual = {0, 1},
          .noticeable = 0.2,
          .strong = 0.6,
          .when_not_strong = "daylight",
          .is_weather = true};
}

}  // namespace skidpad
