#include "skidpad/methods/assessment/effect.h"

namespace skidpad::assessment {

// A low sun just beside the sign. Light scattered in the lens falls off as the angle squared.
void Glare(Easel& easel) {
  const Vec2 sun = easel.sign.ToPixels(Direction(easel.rng.Uniform(-kPi, 0)) * 1.25);
  const double radius_px = 0.15 * easel.side_px();
  const Rgb sunlight = Rgb{1, 0.9F, 0.72F} * easel.Level({0.25, 0.5, 0.9, 1.4, 2});
  easel.picture.Shade(easel.picture.Whole(), [&](Vec2 place, Rgb pixel) {
    const Vec2 offset = (place - sun) / radius_px;
    return pixel + sunlight * (1 / (1 + Dot(offset, offset)));
  });
}

}  // namespace skidpad::assessment
