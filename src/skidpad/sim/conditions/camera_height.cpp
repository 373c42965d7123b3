#include "skidpad/sim/conditions/condition.h"

namespace skidpad {

Condition CameraHeightCondition() {
  return {.name = "camera_height",
          .unit = "m",
          .meaning = "How far the camera is above its mark",
          .words = "with its camera too high or low",
          .range = {-0.8, 0.8},
          .everyday = {-0.1, 0.1},
          .noticeable = 0.03,
          .strong = 0.06,
          .mount = [](double level, Camera& camera) {
            camera.height_m = std::max(camera.height_m + level, camera.height_m / 5);
          }};
}

}  // namespace skidpad
