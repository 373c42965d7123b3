#pragma once

#include <array>

#include "skidpad/base/geometry.h"
#include "skidpad/base/image.h"

namespace skidpad::rebuilding {

// Smooth grey levels. Places in it are in heights of the frame, right and down from its middle.
struct Grey {
  int width = 0;
  int height = 0;
  Vec2 scale;  // Pixels in one height of the frame.
  std::vector<float> levels;
  int own_height = 0;  // Before any enlarging. Only the finest level has it.
  std::vector<double> column_places, row_places;

  [[nodiscard]] float At(int x, int y) const { return levels[y * width + x]; }
  [[nodiscard]] Vec2 PlaceOf(int x, int y) const { return {column_places[x], row_places[y]}; }

  // The level at a place, and its slopes there.
  struct Sample {
    float level, right, down;
  };
  // False outside the frame.
  bool Read(Vec2 place, Sample& sample) const {
    const auto x = static_cast<float>(place.x * scale.x + width / 2.0 - 0.5);
    const auto y = static_cast<float>(place.y * scale.y + height / 2.0 - 0.5);
    const bool inside =
        x >= 0 && y >= 0 && x < static_cast<float>(width - 1) && y < static_cast<float>(height - 1);
    if (!inside) return false;
    const float* at = &levels[static_cast<int>(y) * width + static_cast<int>(x)];
    const float right = x - static_cast<float>(static_cast<int>(x));
    const float down = y - static_cast<float>(static_cast<int>(y));
    const float top = at[0] + right * (at[1] - at[0]);
    const float bottom = at[width] + right * (at[width + 1] - at[width]);
    sample = {top + down * (bottom - top),
              ((at[1] - at[0]) * (1 - down) + (at[width + 1] - at[width]) * down) *
                  static_cast<float>(scale.x),
              (bottom - top) * static_cast<float>(scale.y)};
    return true;
  }
};

// A frame at about 50,000 pixels, and then halved again and again.
using Pyramid = std::array<Grey, 4>;
Pyramid PyramidOf(const Image& frame);

}  // namespace skidpad::rebuilding
