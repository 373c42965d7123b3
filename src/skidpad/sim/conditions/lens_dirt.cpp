#include "skidpad/sim/optics.h"
#include "skidpad/sim/shot.h"

namespace skidpad {
namespace {

Painter SoilLens(double percent, const Scene& scene, Rng rng) {
  using namespace paint;
  const auto seed = static_cast<std::uint32_t>(rng.Bits());
  const auto cleanness = [seed](float left, float up) {
    return 0.72F * Bumps(seed, 7 * left + 3 * up, 7 * up - 3 * left) +
           0.28F * Bumps(seed + 1, 22 * left, 22 * up);
  };
  const float dirty_below = Quantile(cleanness, percent / 100);
  return [=, mud = Lighting(scene.conditions).light * kMud *
                   (1.3 * DisplayGain(std::exp2(-scene.conditions["night"])))](Shot& shot) {
    shot.Paint([=](Rgb colour, const Ray& ray) {
      return Blend(colour, mud,
                   0.93F * Share(0.5F + 9 * (dirty_below - cleanness(ray.left, ray.up))));
    });
  };
}

}  // namespace

Condition LensDirtCondition() {
  return {.name = "lens_dirt",
          .unit = "%",
          .meaning = "Of the lens that mud covers",
          .words = "with dirt on its lens",
          .range = {0, 90},
          .everyday = {0, 15},
          .noticeable = 4,
          .strong = 9,
          .painter = SoilLens};
}

}  // namespace skidpad
