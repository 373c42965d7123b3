#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "skidpad/base/image.h"
#include "skidpad/road/lane.h"
#include "skidpad/sim/conditions/condition.h"
#include "skidpad/sim/worlds/world.h"

namespace skidpad {

// An upright picture on two posts.
struct Board {
  Pose pose;  // The middle of its foot. The picture faces along `forward`.
  double width_m = 4.5;
  double height_m = 4.5;
  double base_m = 0.5;  // From the ground to the picture's lower edge.
  Image picture;
};

struct Scene {
  std::shared_ptr<const Road> road;
  RoadLayout layout;
  Conditions conditions;
  std::vector<Board> boards;
  std::shared_ptr<const World> world = DrawnWorld();
};

}  // namespace skidpad
