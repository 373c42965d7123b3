#include "skidpad/sim/conditions/condition.h"

namespace skidpad {

Condition CameraYawCondition() {
  return {.name = "camera_yaw",
          .unit = "°",
          .meaning = "How far the camera points left of its mark",
          .words = "with its camera turned",
          .range = {-20, 20},
          .everyday = {-2, 2},
          .noticeable = 0.5,
          .strong = 1.2,
          .mount = [](double level, Camera& camera) { camera.yaw_rad += Radians(level); }};
}

}  // namespace skidpad
