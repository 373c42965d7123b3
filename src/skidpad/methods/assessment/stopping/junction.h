#pragma once

#include "skidpad/methods/assessment/stopping/stop_case.h"

namespace skidpad::assessment {

// A straight road with a case's roadside, ready to drive.
struct Junction {
  Scene scene;
  DriveSettings settings;
  double line_m = 0;       // Along the road, also where none is painted.
  double sign_side_m = 0;  // Of the face itself.

  // Where the stop sign is in a frame, if there is one and it is wholly in view.
  [[nodiscard]] std::optional<Area> SignInFrame(const Camera& camera, const Pose& car) const;
};

// Throws an InputError for a photo that cannot be used.
Junction BuildJunction(const StopCase& test);

}  // namespace skidpad::assessment
