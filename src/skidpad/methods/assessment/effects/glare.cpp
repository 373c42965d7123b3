#include "skidpad/methods/assessment/effect.h"
#include "skidpad/sim/optics.h"

namespace skidpad::assessment {

// A low sun just beside the sign.
void Glare(Easel& easel) {
  const Vec2 sun = easel.sign.ToPixels(Direction(easel.rng.Uniform(-kPi, 0)) * 1.25);
  const double radius_px = 0.15 * easel.side_px();
  const Rgb sunlight = kLowSunlight * easel.Level({0.25, 0.5, 0.9, 1.4, 2});
  easel.picture.Shade(easel.picture.Whole(), [&](Vec2 place, Rgb pixel) {
    const Vec2 offset = (place - sun) / radius_px;
    return pixel + sunlight * Scattered(Dot(offset, offset));
  });
}

}  // namespace skidpad::assessment
