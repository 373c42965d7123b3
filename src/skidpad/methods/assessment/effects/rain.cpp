#include "skidpad/methods/assessment/effect.h"

namespace skidpad::assessment {

// A duller, mistier scene behind slanting streaks, and drops on the glass that act as lenses.
void Rain(Easel& easel) {
  const double side_px = easel.side_px();
  const double light = easel.SceneLight();
  const double mist = easel.Level({0.02, 0.05, 0.09, 0.14, 0.2});
  Picture& picture = easel.picture;
  for (Rgb& pixel : picture.values) pixel = Mix(pixel * (1 - 2 * mist), Grey(0.4 * light), mist);

  Rng drops(easel.rng.Bits());
  Rng& rng = easel.rng;
  const Vec2 fall = Direction(kPi / 2 + rng.Uniform(-0.35, 0.35));
  Stencil streaks(picture.width, picture.height);
  for (int i = 0; i < easel.Level({80, 180, 320, 520, 800}); ++i) {
    const Vec2 middle{rng.Uniform(0, picture.width), rng.Uniform(0, picture.height)};
    const Vec2 half = fall * (rng.Uniform(0.02, 0.06) * side_px);
    Stroke(streaks, middle - half, middle + half, 0.002 * side_px, rng.Uniform(0.1, 0.4));
  }
  Paint(picture, streaks, Grey(0.8 * light));

  const Picture behind = picture;
  for (int i = 0; i < easel.Level({0, 4, 10, 20, 34}); ++i) {
    const Vec2 centre{drops.Uniform(0, picture.width), drops.Uniform(0, picture.height)};
    const double radius_px = drops.Uniform(0.015, 0.045) * side_px;
    picture.Shade(Area::Around(centre, {radius_px, radius_px}), [&](Vec2 place, Rgb pixel) {
      return Mix(pixel, Sample(behind, centre - (place - centre) * 2.5),
                 Cover(Distance(place, centre) / radius_px - 0.85, 0.3));
    });
  }
}

}  // namespace skidpad::assessment
