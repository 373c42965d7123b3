#pragma once

#include "skidpad/methods/rebuilding/ground.h"
#include "skidpad/sim/lighting.h"

namespace skidpad::rebuilding {

struct LookGround {
  Image colours;
  Rgb asphalt, field;
};

// Makes a strip fit to be laid along any road: what the camera saw badly or not at all would
// otherwise be a fault of that road.
LookGround GroundOfLook(const Strip& strip, double half_road_columns, double columns_a_metre);

}  // namespace skidpad::rebuilding
