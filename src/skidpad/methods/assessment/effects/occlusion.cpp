#include "skidpad/methods/assessment/effect.h"

namespace skidpad::assessment {

// Leaves grow across the sign from one side or from above.
void Occlusion(Easel& easel) {
  constexpr int kLeaves = 900;
  const double tip = easel.Level({-0.8, -0.6, -0.4, -0.2, 0});
  const double light = easel.SignLight();
  Rng& rng = easel.rng;
  const Pose growth{{}, Direction(rng.Uniform(-0.2, kPi + 0.2))};
  const double radius_px = easel.sign.radius_px();
  for (int i = 0; i < kLeaves; ++i) {
    const Vec2 on_bush{rng.Uniform(-2, 0.3), rng.Uniform(-1.3, 1.3)};
    const Pose leaf{easel.sign.ToPixels(growth.ToWorld(on_bush)), Direction(rng.Uniform(0, kPi))};
    const double length_px = rng.Uniform(0.1, 0.18) * radius_px;
    const Rgb green = Mix({0.015F, 0.05F, 0.01F}, {0.16F, 0.3F, 0.05F}, rng.Uniform()) * light;
    if (on_bush.x + 0.25 * on_bush.y * on_bush.y > tip) continue;
    easel.picture.Shade(
        Area::Around(leaf.origin, {length_px, length_px}), [&](Vec2 place, Rgb pixel) {
          const Vec2 on = leaf.ToLocal(place) / length_px;
          const double outside = std::abs(on.y) - 0.5 * (1 - on.x * on.x);
          return Mix(pixel, on.y > 0 ? green : green * 0.7, Cover(outside * length_px));
        });
  }
}

}  // namespace skidpad::assessment
