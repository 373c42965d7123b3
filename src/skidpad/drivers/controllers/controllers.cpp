#include "skidpad/drivers/controllers/controller.h"

namespace skidpad {

ControllerKind DirectControl();
ControllerKind PurePursuitControl();
ControllerKind PidControl();

std::span<const ControllerKind> ControllerKinds() {
  static const std::array kinds{DirectControl(), PurePursuitControl(), PidControl()};
  return kinds;
}

}  // namespace skidpad
