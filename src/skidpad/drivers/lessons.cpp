#include "skidpad/drivers/lessons.h"

#include <algorithm>

#include "skidpad/drivers/reference.h"
#include "skidpad/road/profile.h"

namespace skidpad {
namespace {

std::shared_ptr<const Road> LessonRoad(const RoadLayout& layout, double tightest_m, Rng& rng) {
  const double min_radius_m =
      rng.Chance(0.6) ? tightest_m : std::max(tightest_m, rng.Uniform(25, 70));
  return std::make_shared<Road>(RandomRoad({{400, layout.width_m}, min_radius_m}, rng));
}

}  // namespace

LessonWorld::LessonWorld(Scene scene, CarKind car, Interval along_m)
    : car_(MakeCar(car)), scene_(std::move(scene)), viewer_(scene_), along_m_(along_m) {}

Lesson LessonWorld::Draw(double look_ahead_m, Rng& rng) const {
  const Road& road = *scene_.road;
  const double last_m = std::max(2.0, road.length_m() - look_ahead_m);
  const double along_m =
      rng.Uniform(std::clamp(along_m_.low, 2.0, last_m), std::clamp(along_m_.high, 2.0, last_m));
  const double spread = side_camera_m ? 0 : rng.Chance(0.3) ? 2.6 : 1;
  const double half_lane_m = scene_.layout.lane_width_m / 2;
  const double offset_m = side_camera_m
                              ? *side_camera_m * rng.Integer(-1, 1)
                              : std::clamp(rng.Normal() * spread * (half_lane_m > 3 ? 0.9 : 0.45),
                                           -half_lane_m - 1, half_lane_m + 1);
  Pose pose = road.PoseAt(along_m, scene_.layout.lane_centre_left_m() + offset_m);
  // In a bend the body points outwards, because it is the rear axle that follows the curve.
  const double outwards_rad = -car_.rear_axle_m * road.CurvatureAt(along_m, 2);
  pose.forward = Rotate(pose.forward, Direction(outwards_rad + rng.Normal() * spread * Radians(3)));
  return {pose, PursuitSteering(scene_, car_, pose, along_m, look_ahead_m)};
}

LessonWorld BundledLessons(Rng& rng) {
  const bool on_track = rng.Chance(0.3);
  Scene scene;
  if (on_track) {
    scene.layout = kTrackLayout;
  } else if (rng.Chance(0.15)) {
    scene.layout.markings = rng.Chance(0.5) ? Markings::kSolidWhite : Markings::kDashedWhite;
  }
  scene.road = LessonRoad(scene.layout, on_track ? 19 : kMinRadiusM, rng);
  scene.conditions.seed = rng.Seed();
  scene.conditions.levels["dusk"] = std::clamp(rng.Uniform(-0.1, 1.1), 0.0, 1.0);
  scene.conditions.levels["fog"] = rng.Chance(0.2) ? rng.Uniform(0, 0.8) : 0;
  return {std::move(scene), on_track ? CarKind::kCompact : CarKind::kSaloon};
}

LessonWorld MidLaneLessons(Rng& rng) {
  Scene scene;
  scene.road = LessonRoad(scene.layout, kMinRadiusM, rng);
  scene.conditions.seed = rng.Seed();
  LessonWorld world(std::move(scene), CarKind::kSaloon);
  world.side_camera_m = 0.3;
  return world;
}

Scene LessonScene(const Domain& domain, Rng& rng) {
  std::shared_ptr<const Road> road = LessonRoad(domain.layout, domain.min_radius_m, rng);
  return domain.SceneOf(std::move(road), domain.DrawConditions(rng));
}

double TeachersLookAheadM(const View& view, const Domain& domain) {
  const Camera& camera = view.camera;
  const double down_rad =
      std::atan2(view.window.bottom - camera.height / 2.0, camera.focal_px()) - camera.pitch_rad;
  const double nearest_m = camera.offset_m.x + camera.height_m / std::tan(std::max(down_rad, 0.01));
  return std::max(std::clamp(0.8 * nearest_m, 6.5, 9.0), 0.7 * FromKmh(domain.speed_limit_kmh));
}

}  // namespace skidpad
