#pragma once

#include "skidpad/sim/drive.h"

namespace skidpad {

// Whether the scene's hazards hid the road ahead from this camera for most of the drive's last two
// seconds. Then nobody could have kept to it.
bool HazardsHideRoad(const Scene& scene, const Camera& camera, const Drive& drive);

}  // namespace skidpad
