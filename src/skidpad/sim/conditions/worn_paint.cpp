#include "skidpad/sim/surface_patch.h"
#include "skidpad/sim/worlds/recorded.h"

namespace skidpad {
namespace {

Painter WearPaint(double percent, const Scene& scene, Rng rng) {
  using namespace paint;
  const auto seed = static_cast<std::uint32_t>(rng.Bits());
  // Whole stretches are missing, with flakes at their ends.
  const auto strength = [seed](float along_m, float left_m) {
    return 0.65F * Bumps(seed, along_m / 9, left_m / 2) +
           0.35F * Bumps(seed + 1, along_m * 2.5F, left_m * 12);
  };
  const float worn_below = Quantile(strength, percent / 100) + (percent == 100 ? 1.0F : 0.0F);
  return [=, lines = PaintedLines(scene.layout), lighting = LightingOf(scene)](Shot& shot) {
    for (const RoadSurvey::Row& row : shot.Survey()) {
      const Rgb bare = Mix(lighting.haze, lighting.asphalt, lighting.Clearness(row.depth));
      shot.PaintRoad(row, [=](Rgb colour, const Spot& spot) {
        const float gone = Share(0.5F + (worn_below - strength(spot.along_m, spot.left_m)) *
                                            (4 + 16 * spot.Detail(0.8F)));
        // Paint in a tree's shade is already darker than asphalt in the sun.
        const float shade = Least(1, colour.g / bare.g);
        return Blend(colour, Times(bare, shade), gone * lines(spot, 0.02F + spot.width_m));
      });
    }
  };
}

}  // namespace

Condition WornPaintCondition() {
  return {.name = "worn_paint",
          .unit = "%",
          .meaning = "Of the lines' paint that is gone",
          .words = "where the paint is worn",
          .range = {0, 100},
          .everyday = {0, 80},
          .noticeable = 20,
          .strong = 50,
          .painter = WearPaint};
}

}  // namespace skidpad
