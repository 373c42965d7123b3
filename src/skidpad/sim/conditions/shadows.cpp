#include "skidpad/sim/shot.h"

namespace skidpad {
namespace {

Painter CastShadows(double percent, const Scene& scene, Rng rng) {
  using namespace paint;
  constexpr float kBridgesApartM = 110;
  const auto seed = static_cast<std::uint32_t>(rng.Bits());
  const auto start_m = static_cast<float>(rng.Uniform(0, kBridgesApartM));
  const auto reach_m = static_cast<float>(scene.layout.width_m / 2 + RoadSurvey::kVergeM);
  const float darkening = 1 - DisplayGain(1 - percent / 100);
  return [=, lighting = Lighting(scene.conditions)](Shot& shot) {
    for (const RoadSurvey::Row& row : shot.Survey()) {
      shot.PaintRoad(row, [=, depth = darkening * lighting.Clearness(row.depth)](Rgb colour,
                                                                                 const Spot& spot) {
        const float crowns = Bumps(seed, (spot.along_m + spot.left_m) / 5, spot.left_m / 3.5F);
        const float leaves =
            (Bumps(seed + 1, spot.along_m * 1.3F, spot.left_m * 2.2F) - 0.5F) * spot.Detail(1.5F);
        const float bridges = (spot.along_m + start_m + 0.3F * spot.left_m) / kBridgesApartM;
        const float bridge =
            Band((bridges - static_cast<float>(Cell(bridges)) - 0.5F) * kBridgesApartM, 5,
                 spot.length_m + 0.2F);
        const float shade = Most(Share((crowns + 0.55F * leaves - 0.48F) * 9), bridge);
        return Times(colour, 1 - depth * shade * Share((reach_m - std::abs(spot.left_m)) / 2));
      });
    }
  };
}

}  // namespace

Condition ShadowsCondition() {
  return {.name = "shadows",
          .unit = "%",
          .meaning = "Of the light that trees and bridges keep off the road",
          .words = "in shadows",
          .range = {0, 99},
          .everyday = {0, 85},
          .noticeable = 30,
          .strong = 60,
          .painter = CastShadows};
}

}  // namespace skidpad
