#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include <optional>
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

// Grey dirt on the road. It leaves the painted lines uncovered.
struct SurfacePatch {
  // The most by which it is lighter or darker than the asphalt, as a share of white in daylight.
  static constexpr float kContrast = 0.2F;

  Interval along_m;
  Interval left_m;
  Image picture;  // From above, with its far end at the top. Middle grey changes nothing.
};

// An upright picture of any outline, on one post.
struct Signpost {
  Pose pose;  // The foot of its post. The picture faces along `forward`.
  double side_m = 1.5;
  double middle_m = 2.2;  // The height of the picture's middle, where the post ends.
  Image picture;          // Square. Its colours are multiplied by its cover.
  Image cover;            // White where it hides what is behind.
};

struct Scene {
  std::shared_ptr<const Road> road;
  RoadLayout layout;
  Conditions conditions;
  std::vector<Board> boards;
  std::shared_ptr<const World> world = DrawnWorld();
  std::optional<SurfacePatch> patch;
  std::vector<Signpost> signs;
  std::optional<double> stop_line_m;  // Along the road, to its near edge.
};

}  // namespace skidpad
