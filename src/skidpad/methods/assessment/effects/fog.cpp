#include "skidpad/methods/assessment/effect.h"

namespace skidpad::assessment {

// Koschmieder's law: a thing keeps exp(-optical depth) of its own light, and airlight makes up the
// rest. The background is taken to be twice as far away as the sign.
void Fog(Easel& easel) {
  const double depth = easel.Level({0.12, 0.3, 0.6, 1, 1.6});
  const Rgb airlight = Rgb{0.94F, 0.97F, 1} * (0.8 * easel.SceneLight());
  const std::uint64_t seed = easel.rng.Bits();
  const double side_px = easel.side_px();
  easel.picture.Shade(easel.picture.Whole(), [&](Vec2 place, Rgb pixel) {
    const double thickness = 0.8 + 0.4 * Clouds(seed, place / side_px * 1.5);
    const double distance = 2 - easel.sign.CoverAt(place);
    return Mix(airlight, pixel, std::exp(static_cast<float>(-depth * thickness * distance)));
  });
}

}  // namespace skidpad::assessment
