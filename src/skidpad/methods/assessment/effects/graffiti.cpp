#include "skidpad/methods/assessment/effect.h"

namespace skidpad::assessment {

// Looping tags in spray paint, one more with each severity.
void Graffiti(Easel& easel) {
  constexpr int kSteps = 70;
  constexpr auto kPaints = std::to_array<Rgb>(
      {{0.01F, 0.01F, 0.01F}, {0.8F, 0.8F, 0.82F}, {0.02F, 0.1F, 0.55F}, {0.01F, 0.01F, 0.01F}});
  const double light = easel.SignLight();
  Rng& rng = easel.rng;
  for (int tag = 0; tag < easel.severity; ++tag) {
    const Pose line{{rng.Uniform(-0.15, 0.15), rng.Uniform(-0.55, 0.55)},
                    Direction(rng.Uniform(-0.5, 0.5))};
    const Vec2 turns{rng.Uniform(14, 24), rng.Uniform(20, 34)};
    const double phase = rng.Uniform(0, 2 * kPi);
    const double radius_px = rng.Uniform(0.028, 0.045) * easel.sign.radius_px();
    const auto nozzle = [&](int step) {
      const double t = 1.0 * step / kSteps;
      return easel.sign.ToPixels(
          line.ToWorld({1.3 * (t - 0.5) + 0.13 * std::cos(turns.x * t + phase),
                        (0.2 + 0.08 * std::sin(9 * t + phase)) * std::sin(turns.y * t)}));
    };
    Stencil paint(easel.picture.width, easel.picture.height);
    for (int step = 0; step < kSteps; ++step)
      Stroke(paint, nozzle(step), nozzle(step + 1), radius_px);
    paint.Shade(paint.Whole(), [&](Vec2 place, float cover) {
      return cover > 0 ? static_cast<float>(cover * easel.sign.CoverAt(place)) : 0;
    });
    Paint(easel.picture, paint, kPaints[rng.Index(kPaints.size())] * light);
  }
}

}  // namespace skidpad::assessment
