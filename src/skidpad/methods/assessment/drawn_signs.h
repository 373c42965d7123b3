#pragma once

#include "skidpad/methods/assessment/picture.h"

namespace skidpad::assessment {

// The labels of what can be drawn. The last is a signal that shows red or yellow.
inline constexpr std::array<std::string_view, 5> kDrawnLabels{"stop", "yield", "speed limit",
                                                              "no parking", "traffic light"};

struct DrawnSign {
  Image image;
  Area box;
  std::vector<Area> others;  // Half of the posts also carry a plate.
};

// A sign on a post beside a rendered road. The seed picks the world, the light and the pose.
DrawnSign DrawSign(std::string_view label, std::uint64_t seed);

// Only its face, square on and fully lit, in `box` of the picture.
void DrawSignFace(std::string_view label, const Area& box, Picture& picture);

}  // namespace skidpad::assessment
