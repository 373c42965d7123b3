#include "skidpad/sim/shot.h"

namespace skidpad {

Condition ExposureCondition() {
  return {.name = "exposure",
          .unit = "stops",
          .meaning = "By which the camera takes in too much light",
          .words = "with a wrong exposure",
          .range = {-8, 8},
          .everyday = {-1.5, 1.5},
          .noticeable = 0.4,
          .strong = 0.9,
          .painter = [](double level, const Scene&, Rng) -> Painter {
            return [gain = paint::DisplayGain(std::exp2(level))](Shot& shot) {
              shot.Paint([gain](Rgb colour, const Ray&) { return paint::Times(colour, gain); });
            };
          }};
}

}  // namespace skidpad
