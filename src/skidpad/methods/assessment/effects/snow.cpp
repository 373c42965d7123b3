#include "skidpad/methods/assessment/effect.h"

namespace skidpad::assessment {

// Snow sticks to the sign from the top down, and more falls in front of it.
void Snow(Easel& easel) {
  const double side_px = easel.side_px();
  const Rgb white = Rgb{0.93F, 0.96F, 1} * std::max(easel.SceneLight(), easel.SignLight());
  const double snow_line = easel.Level({-0.95, -0.8, -0.6, -0.38, -0.15});
  Rng& rng = easel.rng;
  const std::uint64_t seed = rng.Bits();
  easel.ShadeSign([&](Vec2 local, Rgb pixel) {
    const double lumps = Clouds(seed, local * 5) - 0.5;
    return Mix(pixel, white * (0.85 + 0.4 * lumps), Cover(local.y + 1.1 * lumps - snow_line, 0.12));
  });

  Picture& picture = easel.picture;
  const double veil = easel.Level({0.02, 0.04, 0.08, 0.13, 0.2});
  for (Rgb& pixel : picture.values) pixel = Mix(pixel, white * 0.7, veil);
  const Vec2 fall = Direction(kPi / 2 + rng.Uniform(-0.7, 0.7));
  Stencil flakes(picture.width, picture.height);
  for (int i = 0; i < easel.Level({70, 160, 300, 480, 720}); ++i) {
    const Vec2 centre{rng.Uniform(0, picture.width), rng.Uniform(0, picture.height)};
    const double radius_px = (0.002 + 0.007 * std::pow(rng.Uniform(), 3)) * side_px;
    Stroke(flakes, centre, centre + fall * (2 * radius_px), radius_px, rng.Uniform(0.35, 0.85));
  }
  Paint(picture, flakes, white);
}

}  // namespace skidpad::assessment
