#include "skidpad/sim/conditions/condition.h"

namespace skidpad {

Condition CameraPitchCondition() {
  return {.name = "camera_pitch",
          .unit = "°",
          .meaning = "How far the camera points above its mark",
          .words = "with its camera pitched",
          .range = {-15, 15},
          .everyday = {-2, 2},
          .noticeable = 0.5,
          .strong = 1.2,
          .mount = [](double level, Camera& camera) {
            camera.pitch_rad =
                std::clamp(camera.pitch_rad + Radians(level), Radians(-89), Radians(89));
          }};
}

}  // namespace skidpad
