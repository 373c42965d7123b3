#include "skidpad/road/profile.h"

#include <algorithm>

#include "skidpad/road/features.h"
#include "skidpad/road/polyline.h"
#include "skidpad/road/run_out.h"

namespace skidpad {

std::vector<Vec2> TracePoints(std::span<const double> profile, double heading_rad) {
  std::vector<Vec2> points(1);
  for (const double curvature : profile) {
    const double half_turn_rad = curvature * kProfileStepM / 2;
    const double chord_m = kProfileStepM * (1 - half_turn_rad * half_turn_rad / 6);
    points.push_back(points.back() + Direction(heading_rad + half_turn_rad) * chord_m);
    heading_rad += 2 * half_turn_rad;
  }
  return points;
}

CurvatureProfile ProfileOf(const Road& road) {
  CurvatureProfile profile(static_cast<std::size_t>(std::lround(road.length_m() / kProfileStepM)));
  for (std::size_t i = 0; i < profile.size(); ++i) {
    profile[i] =
        road.CurvatureAt((static_cast<double>(i) + 0.5) * kProfileStepM, kProfileStepM / 2);
  }
  return profile;
}

CurvatureProfile RandomProfile(double length_m, double min_radius_m, Rng& rng) {
  const auto steps = static_cast<std::size_t>(length_m / kProfileStepM);
  CurvatureProfile profile(2);  // A straight start, where the car is placed.
  while (profile.size() < steps) {
    const double curvature = rng.Chance(0.25) ? 0 : rng.Uniform(-1, 1) / min_radius_m;
    profile.insert(profile.end(), static_cast<std::size_t>(rng.Integer(2, 8)), curvature);
  }
  profile.resize(steps);
  EaseProfile(profile, min_radius_m);
  return profile;
}

void EaseProfile(CurvatureProfile& profile, double min_radius_m) {
  const double limit = 0.96 / min_radius_m;
  for (double& curvature : profile) curvature = std::clamp(curvature, -limit, limit);
  // The spline overshoots by about an eighth of a jump, on both sides of it.
  const auto ease = [&](double& curvature, double neighbour) {
    curvature =
        std::clamp(curvature, (-limit + neighbour / 8) / 1.125, (limit + neighbour / 8) / 1.125);
  };
  const CurvatureProfile before = profile;
  for (std::size_t i = 1; i < profile.size(); ++i) {
    ease(profile[i], before[i - 1]);
    ease(profile[i - 1], before[i]);
  }
}

std::optional<Road> PlaceOnMap(std::span<const double> profile, const RoadSpace& space, Rng& rng,
                               std::optional<double> heading_rad) {
  const double border_m = space.bounds.width_m / 2 + 1;
  for (int attempt = 0; attempt < 4 && !profile.empty(); ++attempt) {
    std::vector<Vec2> points =
        TracePoints(profile, attempt == 0 && heading_rad ? *heading_rad : rng.Uniform(0, 2 * kPi));
    const Box box = BoundsOf(points);
    const double room_m = space.bounds.map_size_m - 2 * border_m;
    const Vec2 slack = Vec2{room_m, room_m} - (box.high - box.low);
    if (slack.x < 0 || slack.y < 0) continue;
    const Vec2 shift =
        Vec2{border_m + rng.Uniform(0, slack.x), border_m + rng.Uniform(0, slack.y)} - box.low;
    for (Vec2& point : points) {
      point =
          Vec2{std::rint((point.x + shift.x) * 1000), std::rint((point.y + shift.y) * 1000)} / 1000;
    }
    Road road(std::move(points), space.rules);
    if (MaxCurvature(road.nodes(), space.rules) * space.min_radius_m > 1 ||
        !BrokenRule(road, space.bounds).empty() || !HasClearRunOut(road, space.bounds.width_m)) {
      break;
    }
    return road;
  }
  return std::nullopt;
}

Road RandomRoad(const RoadSpace& space, Rng& rng) {
  const double typical_m = std::min(space.bounds.map_size_m, 200.0);
  for (int attempt = 0; attempt < 2000; ++attempt) {
    const double length_m = typical_m * rng.Uniform(0.6, 1.25);
    if (auto road = PlaceOnMap(RandomProfile(length_m, space.min_radius_m, rng), space, rng)) {
      return std::move(*road);
    }
  }
  throw InputError(
      "no valid road {} m wide with bends of at least {:.0f} m radius fits a map of {} m",
      space.bounds.width_m, space.min_radius_m, space.bounds.map_size_m);
}

}  // namespace skidpad
