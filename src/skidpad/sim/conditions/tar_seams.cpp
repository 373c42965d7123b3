#include "skidpad/sim/shot.h"
#include "skidpad/sim/worlds/recorded.h"

namespace skidpad {
namespace {

// Cracks cross the road every few metres, and a long one wanders from side to side.
Painter SealCracks(double width_cm, const Scene& scene, Rng rng) {
  using namespace paint;
  constexpr float kSpacingM = 7;
  const auto seed = static_cast<std::uint32_t>(rng.Bits());
  const auto half_m = static_cast<float>(width_cm / 200);
  const auto road_m = static_cast<float>(scene.layout.width_m);
  const auto lane_m = static_cast<float>(scene.layout.lane_centre_left_m());
  return [=, lighting = LightingOf(scene)](Shot& shot) {
    for (const RoadSurvey::Row& row : shot.Survey()) {
      const Rgb tar = Mix(lighting.haze, lighting.light * 0.06, lighting.Clearness(row.depth));
      shot.PaintRoad(row, [=](Rgb colour, const Spot& spot) {
        const float seam_m = lane_m + 7 * (Bumps(seed, spot.along_m / 22) - 0.5F) +
                             0.25F * spot.Detail(2) * Bumps(seed + 1, spot.along_m * 0.9F);
        const int crack = Cell(spot.along_m / kSpacingM);
        const float crack_m =
            (static_cast<float>(crack) + 0.2F + 0.4F * Random(seed + 2, crack)) * kSpacingM +
            Bumps(Hash(seed, crack), spot.left_m * 0.8F);
        const float cover =
            Most(Band(spot.left_m - seam_m, half_m, spot.width_m + 0.1F * spot.length_m),
                 Band(spot.along_m - crack_m, half_m, spot.length_m));
        return Blend(colour, tar, cover * Band(spot.left_m, road_m / 2, spot.width_m));
      });
    }
  };
}

}  // namespace

Condition TarSeamsCondition() {
  return {.name = "tar_seams",
          .unit = "cm",
          .meaning = "The width of the tar on sealed cracks",
          .words = "on tar seams",
          .range = {0, 50},
          .everyday = {0, 15},
          .noticeable = 4,
          .strong = 9,
          .painter = SealCracks};
}

}  // namespace skidpad
