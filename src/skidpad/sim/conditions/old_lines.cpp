#include "skidpad/sim/shot.h"
#include "skidpad/sim/worlds/recorded.h"

namespace skidpad {
namespace {

// Every 60 m, the lane of some past roadworks curves off to one side.
Painter LeaveOldLines(double percent, const Scene& scene, Rng rng) {
  using namespace paint;
  constexpr float kPeriodM = 60;
  const auto seed = static_cast<std::uint32_t>(rng.Bits());
  const auto start_m = static_cast<float>(rng.Uniform(0, kPeriodM));
  const auto lane_m = static_cast<float>(scene.layout.lane_centre_left_m());
  const auto half_lane_m = static_cast<float>(scene.layout.lane_width_m / 2 - 0.1);
  const auto half_road_m = static_cast<float>(scene.layout.width_m / 2 + 0.2);
  return [=, lighting = LightingOf(scene)](Shot& shot) {
    for (const RoadSurvey::Row& row : shot.Survey()) {
      const Rgb fresh = Mix(lighting.haze, lighting.white_paint, lighting.Clearness(row.depth));
      shot.PaintRoad(row, [=, share = static_cast<float>(percent / 100)](Rgb colour,
                                                                         const Spot& spot) {
        const int works = Cell((spot.along_m + start_m) / kPeriodM);
        const float into_m = spot.along_m + start_m - static_cast<float>(works) * kPeriodM;
        const float slope = Pick(Random(seed, works) < 0.5F, 1, -1) * (0.05F + 0.004F * into_m);
        const float aside_m = std::abs(spot.left_m - lane_m - slope * into_m) - half_lane_m;
        return Blend(colour, fresh,
                     share * Band(aside_m, 0.1F, spot.width_m + std::abs(slope) * spot.length_m) *
                         Band(spot.left_m, half_road_m, spot.width_m));
      });
    }
  };
}

}  // namespace

Condition OldLinesCondition() {
  return {.name = "old_lines",
          .unit = "%",
          .meaning = "Of fresh paint's contrast that is left in old lines which lead away",
          .words = "where old lines lead away",
          .range = {0, 100},
          .everyday = {0, 60},
          .noticeable = 15,
          .strong = 35,
          .painter = LeaveOldLines};
}

}  // namespace skidpad
