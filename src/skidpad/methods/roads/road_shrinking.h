#pragma once

#include "skidpad/run/shrink.h"

namespace skidpad {

// Makes the shrinker's road case shorter, gentler and plainer. Weather and scenery are named only
// if the driver `sees`.
Shrinkage SimplifyRoad(Shrinker& shrinker, bool sees);

}  // namespace skidpad
