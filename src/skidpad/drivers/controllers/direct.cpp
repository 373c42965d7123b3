// The wheels get the network's own angle.
#include "skidpad/drivers/controllers/controller.h"

namespace skidpad {

ControllerKind DirectControl() {
  return {"direct", {}, /*takes_path=*/false, [](const Fields&) -> Controller {
            return [](const Guidance& guidance, const ControlStep&) {
              return std::clamp(guidance.steer_rad, -guidance.lock_rad, guidance.lock_rad);
            };
          }};
}

}  // namespace skidpad
