#pragma once

#include <array>
#include <vector>

#include "skidpad/base/rng.h"
#include "skidpad/sim/scene.h"

namespace skidpad {

// Display values, from 0 to 1.
struct Rgb {
  float r = 0;
  float g = 0;
  float b = 0;
};

constexpr Rgb operator*(Rgb a, Rgb b) { return {a.r * b.r, a.g * b.g, a.b * b.b}; }
constexpr Rgb operator*(Rgb a, double scale) {
  const auto factor = static_cast<float>(scale);
  return a * Rgb{factor, factor, factor};
}
constexpr Rgb operator+(Rgb a, Rgb b) { return {a.r + b.r, a.g + b.g, a.b + b.b}; }
constexpr Rgb Mix(Rgb a, Rgb b, double share) { return a * (1 - share) + b * share; }

// The sky, the air and the ground's colours in one world. Surface colours are already lit.
struct Lighting {
  explicit Lighting(const Conditions& conditions);

  // The share of a thing's own colour that is left at a distance. The rest is `haze`.
  [[nodiscard]] float Clearness(float distance_m) const {
    const float depth = extinction_per_m * distance_m;
    return 1 / (1 + depth * (1 + depth * (0.5F + depth * (1.0F / 6))));
  }

  Rgb light;  // Multiplies the colour of every surface.
  Vec2 to_sun;
  float shadow_strength;
  float shadow_length;  // Over the height of what casts it.
  float extinction_per_m;
  Rgb haze;
  Rgb zenith;
  Rgb glow;  // The horizon towards the sun.
  Rgb cloud;
  float cloud_cover;
  Rgb asphalt, verge, grass, dry_grass, white_paint, yellow_paint;
  Vec2 texture_shift_m;

  // Hills on the horizon, far then near. Heights are slopes, at equal steps around the compass.
  static constexpr std::size_t kRidgeSteps = 512;
  struct Ridge {
    Rgb colour;
    std::vector<float> heights;
  };
  std::array<Ridge, 2> ridges;
};

}  // namespace skidpad
