#pragma once

#include <cstdint>
#include <vector>

#include "skidpad/road/box_tree.h"
#include "skidpad/sim/centre_line.h"
#include "skidpad/sim/lighting.h"
#include "skidpad/sim/scene.h"

namespace skidpad {

// A board's picture at one level of detail: a texel is red, green and blue from the low byte up.
// The last byte is a cutout's cover.
struct Texture {
  int width = 0;
  int height = 0;
  std::vector<std::int32_t> texels;
};

enum class PanelKind { kLeafyTree, kConifer, kBarrier, kWall, kPlain, kPicture, kCutout };

// Everything that stands on the ground is made of upright rectangles. Trees turn to the camera.
struct Panel {
  PanelKind kind = PanelKind::kPlain;
  // Ends of its foot, as seen from the front. Walls and pictures do not show from behind.
  Vec2 left;
  Vec2 right;
  float bottom_m = 0;
  float top_m = 0;
  Rgb colour;
  float variety = 0;        // Shifts its pattern.
  std::size_t picture = 0;  // For the last two kinds: its index in `pictures`.
};

// All that a camera can see of a scene, laid out from the seed. Immutable, so threads can share it.
struct Scenery : CentreLine {
  explicit Scenery(const Scene& scene);

  RoadLayout layout;
  Lighting lighting;

  std::vector<Panel> panels;
  BoxTree panel_boxes;
  // For each board and sign, its picture at full size and then ever smaller.
  std::vector<std::vector<Texture>> pictures;
};

}  // namespace skidpad
