#include "skidpad/sim/conditions/condition.h"

namespace skidpad {

Condition SteeringOffsetCondition() {
  return {.name = "steering_offset",
          .unit = "°",
          .meaning = "Added to the road wheels' angle, left positive",
          .words = "with its steering off centre",
          .range = {-8, 8},
          .everyday = {-0.5, 0.5},
          .noticeable = 0.15,
          .strong = 0.3,
          .relay = [](double level, Rng) -> Relay {
            return [level](Controls asked, double) {
              return Controls{asked.steer_rad + Radians(level), asked.pedal};
            };
          }};
}

}  // namespace skidpad
