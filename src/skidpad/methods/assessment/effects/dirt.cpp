#include "skidpad/methods/assessment/effect.h"
#include "skidpad/sim/optics.h"

namespace skidpad::assessment {

// Mud from the road, thickest at the bottom, over a film of dust.
void Dirt(Easel& easel) {
  const double clean_below = easel.Level({0.74, 0.67, 0.61, 0.55, 0.5});
  const double film = easel.Level({0.05, 0.1, 0.15, 0.2, 0.25});
  const Rgb mud = kMud * easel.SignLight();
  const std::uint64_t seed = easel.rng.Bits();
  easel.ShadeSign([&](Vec2 local, Rgb pixel) {
    const double depth = Clouds(seed, local * 4) + 0.08 * local.y;
    const double cover = std::max(film, 0.96 * Cover(clean_below - depth, 0.07));
    return Mix(pixel, mud * (1.6 - 1.3 * depth), cover);
  });
}

}  // namespace skidpad::assessment
