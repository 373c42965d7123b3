#include "skidpad/methods/assessment/effect.h"

namespace skidpad::assessment {

// Sunlight bleaches the pigments, unevenly, and the pale sheeting under them shows.
void Fading(Easel& easel) {
  const double lost = easel.Level({0.08, 0.2, 0.36, 0.55, 0.75});
  const double light = easel.SignLight();
  const std::uint64_t seed = easel.rng.Bits();
  easel.ShadeSign([&](Vec2 local, Rgb pixel) {
    // What is nearly black may be the night behind a loosely boxed sign.
    const double lit = std::min(light, 8.0 * std::max({pixel.r, pixel.g, pixel.b}));
    return Mix(pixel, Rgb{1, 0.96F, 0.88F} * lit, lost * (0.7 + 0.6 * Clouds(seed, local * 1.2)));
  });
}

}  // namespace skidpad::assessment
