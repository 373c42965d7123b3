#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "skidpad/base/image.h"
#include "skidpad/road/lane.h"
#include "skidpad/road/road.h"

namespace skidpad {

// What the world looks like.
struct Conditions {
  std::uint64_t seed = 0;  // Picks scenery, colours and the sun, and the drive's jitter.
  double dusk = 0;         // From 0, midday, to 1, just after sunset.
  double fog = 0;          // From 0, clear air, to 1, where one sees 40 m.
  bool bare = false;       // Without trees, barriers and houses.
};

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
};

}  // namespace skidpad
