#include "skidpad/methods/assessment/effect.h"

namespace skidpad::assessment {

// Printed labels, stuck on askew. Each covers about a twenty-fifth of the sign.
void Stickers(Easel& easel) {
  constexpr auto kInks = std::to_array<Rgb>({{0.95F, 0.95F, 0.92F},
                                             {0.02F, 0.02F, 0.02F},
                                             {0.9F, 0.7F, 0.03F},
                                             {0.03F, 0.2F, 0.65F},
                                             {0.05F, 0.45F, 0.12F}});
  const double light = easel.SignLight();
  const double pixel_size = 1 / easel.sign.radius_px();
  Rng& rng = easel.rng;
  for (int i = 0; i < easel.Level({1, 3, 5, 8, 12}); ++i) {
    const double from_centre = 0.75 * std::sqrt(rng.Uniform());
    const Pose pose{Direction(rng.Uniform(0, 2 * kPi)) * from_centre,
                    Direction(rng.Uniform(-0.5, 0.5))};
    const Vec2 half{rng.Uniform(0.18, 0.32), rng.Uniform(0.1, 0.17)};
    const std::size_t paper = rng.Index(kInks.size());
    const Rgb print = kInks[paper == 0 || paper == 2 ? 1 : 0];
    const std::uint64_t seed = rng.Bits();
    const Area around = Area::Around(easel.sign.ToPixels(pose.origin),
                                     easel.sign.box.half() * (Norm(half) + pixel_size));
    easel.picture.Shade(around, [&](Vec2 place, Rgb pixel) {
      const Vec2 on = pose.ToLocal(easel.sign.ToLocal(place));
      const double outside = std::max(std::abs(on.x) - half.x, std::abs(on.y) - half.y);
      const double printed = outside < -0.05 ? Cover(Clouds(seed, on * 16) - 0.45, 0.1) : 0;
      return Mix(pixel, Mix(kInks[paper], print, printed) * light,
                 Cover(outside, pixel_size) * easel.sign.CoverAt(place));
    });
  }
}

}  // namespace skidpad::assessment
