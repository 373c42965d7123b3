#pragma once

#include "skidpad/base/image.h"
#include "skidpad/sim/painting.h"

namespace skidpad {

// Reads a picture between its pixels, in code that becomes vectors. Levels are from 0 to 255.
struct TexelReader {
  const std::int32_t* texels;  // Red, green and blue from the low byte up.
  int stride;

  // Whole numbers are the middles of pixels. The next column and row must exist.
  [[nodiscard]] Rgb At(float x, float y) const {
    using paint::Blend;
    const int left = static_cast<int>(x);
    const int top = static_cast<int>(y);
    const int at = top * stride + left;
    const float right = x - static_cast<float>(left);
    return Blend(Blend(Colour(texels[at]), Colour(texels[at + 1]), right),
                 Blend(Colour(texels[at + stride]), Colour(texels[at + stride + 1]), right),
                 y - static_cast<float>(top));
  }

  static constexpr Rgb Colour(std::int32_t texel) {
    return {static_cast<float>(texel & 255), static_cast<float>(texel >> 8 & 255),
            static_cast<float>(texel >> 16 & 255)};
  }
};

// NaN becomes 0.
constexpr float Within(float value, float most) {
  return paint::Least(paint::Most(value, 0), most);
}

struct Texels {
  Texels() = default;
  explicit Texels(const Image& image);

  [[nodiscard]] Texels Halved() const;
  [[nodiscard]] TexelReader reader() const { return {values.data(), width}; }
  // The last place that can be read.
  [[nodiscard]] float right() const { return static_cast<float>(width) - 1.01F; }
  [[nodiscard]] float bottom() const { return static_cast<float>(height) - 1.01F; }

  int width = 0;
  int height = 0;
  std::vector<std::int32_t> values;
};

// A picture halved again and again in each direction apart, because a pixel of a road is far longer
// than wide. The copy at 1/n of a side starts at 2 - 2/n times that side.
struct Ripmap : Texels {
  static constexpr int kRowsMultiple = 64;  // Also the most that it is shrunk by.

  explicit Ripmap(const Image& image);

  // Where to read along one axis, for a pixel that covers `extent` of the picture's `side` texels.
  static float Place(float place, float extent, float side) {
    constexpr std::uint32_t kExponent = 0x7f800000;
    const auto shrunk = std::bit_cast<float>(
        std::bit_cast<std::uint32_t>(paint::Least(paint::Most(extent, 1), kRowsMultiple)) &
        kExponent);
    const float scale = 1 / shrunk;
    return 2 * side * (1 - scale) + Within(place * scale - 0.5F, side * scale - 1);
  }
};

}  // namespace skidpad
