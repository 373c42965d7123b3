#include "skidpad/sim/shot.h"

namespace skidpad {
namespace {

Painter LetItRain(double mm_per_h, const Scene& scene, Rng rng) {
  using namespace paint;
  const auto seed = static_cast<std::uint32_t>(rng.Bits());
  const Rgb light = Lighting(scene.conditions).light;
  const Rgb mist = light * Rgb{0.56F, 0.59F, 0.62F};
  const auto heaviness = static_cast<float>(mm_per_h / (mm_per_h + 15));
  // With spray, one sees about 500 m at 10 mm/h and 100 m at 100.
  const auto extinction_per_m = static_cast<float>(0.0012 * std::pow(mm_per_h, 0.7));
  const auto slant = static_cast<float>(rng.Uniform(-0.3, 0.3));
  return [=](Shot& shot) {
    const auto columns = static_cast<float>(std::min(shot.own.focal_px(), 250.0));
    shot.Paint([=, now = shot.Seed(seed)](Rgb colour, const Ray& ray) {
      const float grey = (colour.r + colour.g + colour.b) / 3;
      const Rgb dull =
          Times(Blend(colour, {grey, grey, grey}, 0.6F * heaviness), 1 - 0.25F * heaviness);
      const float murk = extinction_per_m * Least(ray.depth, 300);
      const float across = (ray.left + slant * ray.up) * columns;
      const int column = Cell(across);
      const float down = ray.up * 9 + Random(now, column);
      const int drop = Cell(down);
      const float draw = Random(now + 1, column, drop) / (0.22F * heaviness);
      const float streak =
          Pick(draw < 1, 0.25F + 0.35F * draw, 0) * (1 - down + static_cast<float>(drop));
      return Blend(Blend(dull, mist, murk / (1 + murk)), Times(light, 0.95F), streak);
    });
  };
}

}  // namespace

Condition RainCondition() {
  return {.name = "rain",
          .unit = "mm/h",
          .meaning = "Falling rain, with its mist and its dull light",
          .words = "in rain",
          .range = {0, 100},
          .everyday = {0, 15},
          .noticeable = 2.5,
          .strong = 8,
          .painter = LetItRain};
}

}  // namespace skidpad
