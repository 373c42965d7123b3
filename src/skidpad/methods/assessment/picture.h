#pragma once

// What effects and the sign painter draw with. x runs right and y down, in pixels.

#include <algorithm>
#include <array>
#include <string_view>
#include <vector>

#include "skidpad/sim/lighting.h"

namespace skidpad::assessment {

struct Area {
  Vec2 low;
  Vec2 high;

  static Area Around(Vec2 centre, Vec2 half) { return {centre - half, centre + half}; }
  [[nodiscard]] Vec2 centre() const { return Lerp(low, high, 0.5); }
  [[nodiscard]] Vec2 half() const { return (high - low) / 2; }
  [[nodiscard]] double size() const {
    return std::max(high.x - low.x, 0.0) * std::max(high.y - low.y, 0.0);
  }
  [[nodiscard]] Area Within(const Area& other) const {
    return {{std::max(low.x, other.low.x), std::max(low.y, other.low.y)},
            {std::min(high.x, other.high.x), std::min(high.y, other.high.y)}};
  }
  bool operator==(const Area&) const = default;
};

template <class Value>
struct Raster {
  int width = 0;
  int height = 0;
  std::vector<Value> values;

  Raster(int columns, int rows)
      : width(columns), height(rows), values(static_cast<std::size_t>(columns) * rows) {}

  [[nodiscard]] Area Whole() const { return {{}, {1.0 * width, 1.0 * height}}; }
  [[nodiscard]] Value& At(int x, int y) { return values[static_cast<std::size_t>(y) * width + x]; }
  [[nodiscard]] const Value& At(int x, int y) const {
    return values[static_cast<std::size_t>(y) * width + x];
  }
  [[nodiscard]] const Value& At(Vec2 place) const {
    return At(static_cast<int>(place.x), static_cast<int>(place.y));
  }

  // Sets each pixel that touches `area` to `shade(its centre, its value)`.
  template <class Shader>
  void Shade(const Area& area, const Shader& shade) {
    const Area part = area.Within(Whole());
    if (part.size() == 0) return;
    for (int y = static_cast<int>(part.low.y); y < part.high.y; ++y) {
      for (int x = static_cast<int>(part.low.x); x < part.high.x; ++x)
        At(x, y) = shade(Vec2{x + 0.5, y + 0.5}, At(x, y));
    }
  }
};

// In linear light, where blurs, veils and shadows are plain sums and products. 1 is white.
using Picture = Raster<Rgb>;
// How much of each pixel something covers.
using Stencil = Raster<float>;

Rgb FromDisplay(Rgb display);
Picture ToPicture(const Image& image);
// Untouched pixels get their bytes back.
Image ToImage(const Picture& picture);

constexpr Rgb Grey(double level) { return Rgb{1, 1, 1} * level; }

// How much a shape covers at `distance` outside its edge, if the edge is `softness` wide.
inline double Cover(double distance, double softness = 1) {
  return std::clamp(0.5 - distance / softness, 0.0, 1.0);
}

// Smooth blotches about one unit across, from 0 to 1, with finer ones on top.
double Clouds(std::uint64_t seed, Vec2 place);

// A line with round ends. One thinner than a pixel gets fainter instead.
void Stroke(Stencil& stencil, Vec2 from, Vec2 to, double radius, double opacity = 1);
void Paint(Picture& picture, const Stencil& stencil, Rgb colour);

// Between pixels; beyond the border, the nearest one.
Rgb Sample(const Picture& picture, Vec2 place);
// Means over `width` by `height` pixels, which need not be whole.
void BoxBlur(Picture& picture, double width, double height);
// Replaces what `hole` covers by a smooth blend of its surroundings.
void FillIn(Picture& picture, const Stencil& hole);

}  // namespace skidpad::assessment
