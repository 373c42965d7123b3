#pragma once

#include <optional>
#include <span>
#include <vector>

#include "skidpad/base/rng.h"
#include "skidpad/road/validity.h"

namespace skidpad {

inline constexpr double kProfileStepM = 5;

// A road's shape without its place: the curvature of each step, in 1/m, left positive.
using CurvatureProfile = std::vector<double>;

// The roads that may be generated.
struct RoadSpace {
  RoadBounds bounds;
  double min_radius_m = kMinRadiusM;
  Rules rules = Rules::kDefault;
};

// The ends of the profile's arcs, starting at the origin.
std::vector<Vec2> TracePoints(std::span<const double> profile, double heading_rad);

CurvatureProfile ProfileOf(const Road& road);

// Straights and bends of any radius down to `min_radius_m`.
CurvatureProfile RandomProfile(double length_m, double min_radius_m, Rng& rng);

// Limits the curvature and its jumps, at which the spline would overshoot the limit.
void EaseProfile(CurvatureProfile& profile, double min_radius_m);

// The profile turned and moved to a random place on the map; nothing if that gives no valid road,
// or one that ends facing itself. A given heading is tried first.
std::optional<Road> PlaceOnMap(std::span<const double> profile, const RoadSpace& space, Rng& rng,
                               std::optional<double> heading_rad = {});

// A valid road about as long as the map is wide, up to 250 m. Throws if the map has no room.
Road RandomRoad(const RoadSpace& space, Rng& rng);

}  // namespace skidpad
