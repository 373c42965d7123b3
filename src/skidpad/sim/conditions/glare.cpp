#include "skidpad/sim/optics.h"
#include "skidpad/sim/shot.h"

namespace skidpad {
namespace {

Painter Dazzle(double percent, const Scene& scene, Rng /*rng*/) {
  using namespace paint;
  constexpr double kRadiusDeg = 3;
  const Rgb sunlight = kLowSunlight * (percent / 100 / Scattered(std::pow(10 / kRadiusDeg, 2)));
  return [sunlight, to_sun = Lighting(scene.conditions).to_sun](Shot& shot) {
    const Vec2 elevation = Direction(Radians(7));
    const Vec2 level = Pose{{}, shot.own.OnCar(shot.car).forward}.ToLocal(to_sun) * elevation.x;
    shot.Paint([sunlight, ahead = static_cast<float>(level.x), left = static_cast<float>(level.y),
                rise = static_cast<float>(elevation.y)](Rgb colour, const Ray& ray) {
      constexpr auto kPerRadius = static_cast<float>(1 / Radians(kRadiusDeg));
      const float cosine = (ray.ahead * ahead + ray.left * left + ray.rise * rise) /
                           std::sqrt(1 + ray.left * ray.left + ray.up * ray.up);
      return colour + Times(sunlight, Scattered(2 * (1 - cosine) * kPerRadius * kPerRadius));
    });
  };
}

}  // namespace

Condition GlareCondition() {
  return {.name = "glare",
          .unit = "%",
          .meaning = "Of white that a low sun veils the view with, 10° from it",
          .words = "in the glare of a low sun",
          .range = {0, 400},
          .everyday = {0, 60},
          .noticeable = 15,
          .strong = 35,
          .painter = Dazzle};
}

}  // namespace skidpad
