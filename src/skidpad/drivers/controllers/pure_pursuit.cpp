// Takes the rear axle in an arc to a point of the path. Without a path, the wheels stay put.
#include "skidpad/drivers/controllers/controller.h"
#include "skidpad/drivers/reference.h"

namespace skidpad {
namespace {

// Where the path gets `reach_m` from `axle`; or its nearer end, if it never does.
Vec2 PointAtReach(std::span<const Vec2> path, Vec2 axle, double reach_m) {
  const auto beyond =
      std::ranges::find_if(path, [&](Vec2 point) { return Distance(point, axle) >= reach_m; });
  if (beyond == path.begin()) return path.front();
  if (beyond == path.end()) return path.back();
  const double before_m = Distance(beyond[-1], axle);
  return Lerp(beyond[-1], *beyond, (reach_m - before_m) / (Distance(*beyond, axle) - before_m));
}

Controller ReadPurePursuit(const Fields& table) {
  // A distance alone is meant as it stands.
  const double lead_s = table.Number("look_ahead_s", {0, 10}, table.Has("look_ahead_m") ? 0 : 0.5);
  return [lead_s, least_m = table.Number("look_ahead_m", {0.5, 100}, 4), steer_rad = 0.0](
             const Guidance& guidance, const ControlStep& step) mutable {
    if (guidance.path.empty()) return steer_rad;
    const Vec2 aim =
        PointAtReach(guidance.path, {-step.car.rear_axle_m, 0}, least_m + lead_s * step.speed_mps);
    return steer_rad = SteeringThrough(step.car, aim);
  };
}

}  // namespace

ControllerKind PurePursuitControl() {
  return {"pure-pursuit", {"look_ahead_m", "look_ahead_s"}, /*takes_path=*/true, ReadPurePursuit};
}

}  // namespace skidpad
