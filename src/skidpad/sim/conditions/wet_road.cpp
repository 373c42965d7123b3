#include "skidpad/sim/shot.h"

namespace skidpad {
namespace {

// As far above the horizon as row `y` is below it, and within the frame.
int MirrorRow(const Camera& camera, int y) {
  const double horizon = camera.height / 2.0 + camera.focal_px() * std::tan(camera.pitch_rad);
  return static_cast<int>(std::max(0.0, std::min<double>(2 * horizon - y - 0.5, y)));
}

Painter WetTheRoad(double percent, const Scene& scene, Rng rng) {
  using namespace paint;
  const auto seed = static_cast<std::uint32_t>(rng.Bits());
  const float wetness = Share(static_cast<float>(percent / 40));
  const auto flooded_below = static_cast<float>(0.1 + percent / 140);
  const auto half_m = static_cast<float>(scene.layout.width_m / 2 + 0.2);
  return [=](Shot& shot) {
    const int margin = (shot.view.camera.height - shot.own.height) / 2;
    for (const RoadSurvey::Row& row : shot.Survey()) {
      const int mirror =
          std::clamp(MirrorRow(shot.own, row.y - margin) + margin, shot.view.window.top, row.y);
      // Schlick's approximation: water mirrors more at a grazing angle.
      const auto grazing = static_cast<float>(
          0.02 + 0.98 * std::pow(1 - std::min(1.0, shot.own.height_m / row.depth), 5));
      shot.PaintRoad(row, [=, r = shot.Row(0, mirror), g = shot.Row(1, mirror),
                           b = shot.Row(2, mirror)](Rgb colour, const Spot& spot) {
        const float wet = wetness * Band(spot.left_m, half_m, spot.width_m);
        const float puddle =
            Share(0.5F + 8 * (flooded_below - Bumps(seed, spot.along_m / 3, spot.left_m / 1.1F)));
        const Rgb mirrored = Times({r[spot.column], g[spot.column], b[spot.column]}, 1.0F / 255);
        return Blend(Times(colour, 1 - 0.35F * wet), mirrored,
                     wet * grazing * (0.35F + 0.65F * puddle));
      });
    }
  };
}

}  // namespace

Condition WetRoadCondition() {
  return {.name = "wet_road",
          .unit = "%",
          .meaning = "Of the tyres' grip that water takes; the road darkens and mirrors with it",
          .words = "on a wet road",
          .range = {0, 80},
          .everyday = {0, 40},
          .noticeable = 10,
          .strong = 25,
          .alter = [](double level, Car& car) { car.grip *= 1 - level / 100; },
          .widen =
              [](double, View& view) {
                view.window.top =
                    std::min(view.window.top, MirrorRow(view.camera, view.window.bottom - 1));
              },
          .painter = WetTheRoad};
}

}  // namespace skidpad
