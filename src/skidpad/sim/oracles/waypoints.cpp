#include "skidpad/sim/oracles/oracle.h"

namespace skidpad {
namespace {

// Measures by how much the car misses the worst of them. It never ends a drive.
Oracle WatchWaypoints(const Course& course) {
  const std::vector<Vec2>& waypoints = course.settings.waypoints;
  if (waypoints.empty()) return {};
  return [&waypoints, misses_m = std::vector(waypoints.size(), 1e9), before = Vec2()](
             const DriveSample& sample, Measures& measures) mutable {
    const Vec2 now = sample.state.pose.origin;
    for (std::size_t i = 0; i < waypoints.size(); ++i)
      misses_m[i] = std::min(
          misses_m[i], DistanceToSegment(waypoints[i], sample.time_s == 0 ? now : before, now));
    before = now;
    measures[kWaypointMiss] = std::ranges::max(misses_m);
    return false;
  };
}

}  // namespace

OracleKind WaypointsOracle() {
  return {"waypoints", "Is steered", WatchWaypoints, [](Scene& scene, DriveSettings& settings) {
            settings.waypoints = {scene.road->PoseAt(60).origin};
          }};
}

}  // namespace skidpad
