#include "skidpad/methods/assessment/effect.h"

namespace skidpad::assessment {

// The corner of a roof or a lorry shades part of the sign, which then has only the sky's blue
// light. Severity 4 is about as dark as the shadow attack of Zhong et al. (2022).
void Shadow(Easel& easel) {
  const Rgb skylight = Rgb{0.9F, 1, 1.2F} * easel.Level({0.6, 0.4, 0.25, 0.14, 0.07});
  Rng& rng = easel.rng;
  const Vec2 forward = Direction(rng.Uniform(0, 2 * kPi));
  const Pose corner{Rotate({rng.Uniform(0.4, 0.7), rng.Uniform(-0.3, 0.3)}, forward), forward};
  const Vec2 flank = Direction(rng.Uniform(0.8, 1.1));
  const double penumbra = std::max(0.06, 1 / easel.sign.radius_px());
  easel.ShadeSign([&](Vec2 local, Rgb pixel) {
    const Vec2 on = corner.ToLocal(local);
    return Mix(pixel, pixel * skylight, Cover(Dot({on.x, std::abs(on.y)}, flank), penumbra));
  });
}

}  // namespace skidpad::assessment
