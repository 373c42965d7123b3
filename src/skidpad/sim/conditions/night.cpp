#include "skidpad/sim/optics.h"
#include "skidpad/sim/shot.h"

namespace skidpad {
namespace {

// Dipped headlights reach about 50 m, in a cone that ends below the eye's height.
Painter LetNightFall(double stops, const Scene& /*scene*/, Rng /*rng*/) {
  using namespace paint;
  const float daylight = DisplayGain(std::exp2(-stops));
  const Rgb ambient = Times(Blend(kNightLight, {1, 1, 1}, daylight), daylight);
  const Rgb headlamps = Times(kHeadlampLight, 1.15F * (1 - daylight));
  return [=](Shot& shot) {
    shot.Paint([=](Rgb colour, const Ray& ray) {
      const float ahead_m = Most(ray.depth * ray.ahead, 0);
      const float aside = ray.depth * ray.left / (1 + 0.28F * ahead_m);
      const float far = ahead_m / 24;
      const float beam =
          Share(0.6F - 25 * ray.rise) / ((1 + far * far) * (1 + aside * aside * aside * aside));
      return colour * (ambient + Times(headlamps, beam));
    });
  };
}

}  // namespace

Condition NightCondition() {
  return {.name = "night",
          .unit = "stops",
          .meaning = "By which the daylight is gone; the headlights are on",
          .words = "at night",
          .range = {0, 16},
          .everyday = {0, 10},
          .noticeable = 2,
          .strong = 6,
          .painter = LetNightFall};
}

}  // namespace skidpad
