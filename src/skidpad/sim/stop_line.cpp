#include "skidpad/sim/stop_line.h"

#include "skidpad/sim/projection.h"
#include "skidpad/sim/shot.h"
#include "skidpad/sim/worlds/recorded.h"

namespace skidpad {

Painter StopLinePainter(const Scene& scene) {
  constexpr float kHalfDepthM = 0.25F;
  return [lighting = Lighting(scene.conditions),
          along_m = static_cast<float>(scene.stop_line_m.value()) + kHalfDepthM,
          left_m = static_cast<float>(scene.layout.lane_centre_left_m()),
          half_lane_m = static_cast<float>(scene.layout.lane_width_m / 2), road = scene.road,
          line = CentreLineOf(scene), width_m = scene.layout.width_m](Shot& shot) {
    // Only the few rows that can show it are surveyed.
    View rows = shot.view;
    Box box;
    for (const Vec2 corner : {Vec2{-1, -1}, {-1, 1}, {1, -1}, {1, 1}}) {
      const Vec2 point =
          road->PoseAt(along_m + corner.x * (kHalfDepthM + 0.1), left_m + corner.y * half_lane_m)
              .origin;
      box.Include(PixelOfGround(rows.camera, shot.car.ToLocal(point)).value_or(Vec2{0, 1e6}));
    }
    rows.window.top =
        static_cast<int>(std::clamp<double>(box.low.y - 1, rows.window.top, rows.window.bottom));
    rows.window.bottom =
        static_cast<int>(std::clamp<double>(box.high.y + 2, rows.window.top, rows.window.bottom));
    if (rows.window.height() == 0) return;
    thread_local RoadSurvey survey;
    survey.Take(line, width_m, shot.car, rows);
    for (const RoadSurvey::Row& row : survey.rows()) {
      shot.PaintRoad(
          row, [along_m, left_m, half_lane_m,
                white = Mix(lighting.haze, lighting.white_paint, lighting.Clearness(row.depth))](
                   Rgb colour, const Spot& spot) {
            return paint::Blend(colour, white,
                                paint::Band(spot.along_m - along_m, kHalfDepthM, spot.length_m) *
                                    paint::Band(spot.left_m - left_m, half_lane_m, spot.width_m));
          });
    }
  };
}

}  // namespace skidpad
