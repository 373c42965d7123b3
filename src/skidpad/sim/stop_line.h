#pragma once

#include "skidpad/sim/scene.h"

namespace skidpad {

// A white bar across the lane.
Painter StopLinePainter(const Scene& scene);

}  // namespace skidpad
