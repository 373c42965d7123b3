#include "skidpad/drivers/lessons.h"

#include <algorithm>

#include "skidpad/drivers/reference.h"
#include "skidpad/road/profile.h"

namespace skidpad {
namespace {

Scene RandomScene(bool on_track, Rng& rng) {
  Scene scene;
  if (on_track) {
    scene.layout = kTrackLayout;
  } else if (rng.Chance(0.15)) {
    scene.layout.markings = rng.Chance(0.5) ? Markings::kSolidWhite : Markings::kDashedWhite;
  }
  const double tightest_m = on_track ? 19 : kMinRadiusM;
  const double min_radius_m = rng.Chance(0.6) ? tightest_m : rng.Uniform(25, 70);
  scene.road = std::make_shared<Road>(RandomRoad({{400, scene.layout.width_m}, min_radius_m}, rng));
  scene.conditions = {rng.Seed(), std::clamp(rng.Uniform(-0.1, 1.1), 0.0, 1.0),
                      rng.Chance(0.2) ? rng.Uniform(0, 0.8) : 0};
  return scene;
}

}  // namespace

LessonWorld::LessonWorld(Rng& rng)
    : on_track_(rng.Chance(0.3)),
      car_(MakeCar(on_track_ ? CarKind::kCompact : CarKind::kSaloon)),
      scene_(RandomScene(on_track_, rng)),
      scenery_(scene_) {}

Lesson LessonWorld::Draw(double look_ahead_m, Rng& rng) const {
  const Road& road = *scene_.road;
  const double along_m = rng.Uniform(2, road.length_m() - look_ahead_m);
  const double spread = rng.Chance(0.3) ? 2.6 : 1;
  const double half_lane_m = scene_.layout.lane_width_m / 2;
  const double offset_m = std::clamp(rng.Normal() * spread * (on_track_ ? 0.9 : 0.45),
                                     -half_lane_m - 1, half_lane_m + 1);
  Pose pose = road.PoseAt(along_m, scene_.layout.lane_centre_left_m() + offset_m);
  // In a bend the body points outwards, because it is the rear axle that follows the curve.
  const double outwards_rad = -car_.rear_axle_m * road.CurvatureAt(along_m, 2);
  pose.forward = Rotate(pose.forward, Direction(outwards_rad + rng.Normal() * spread * Radians(3)));
  return {pose, PursuitSteering(scene_, car_, pose, along_m, look_ahead_m)};
}

}  // namespace skidpad
