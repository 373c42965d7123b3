#pragma once

#include <array>
#include <span>
#include <string>

#include "skidpad/base/fields.h"
#include "skidpad/base/rng.h"
#include "skidpad/road/profile.h"
#include "skidpad/sim/drive.h"

namespace skidpad {

// The roads, car and weather that a subject is meant for, and how its drives are judged.
// Flags, --config files, model cards and stored cases all spell it with the same keys.
struct Domain {
  Rules rules = Rules::kDefault;
  double map_size_m = 200;
  double min_radius_m = kMinRadiusM;
  RoadLayout layout;
  CarKind car = CarKind::kSaloon;
  double speed_limit_kmh = 30;  // As the user gave it, so that it is stored and read back exactly.
  double risk = 0.7;
  double oob_tolerance = 0.5;
  double jitter = 0;
  Interval dusk{0, 1};
  Interval fog{0, 0};

  [[nodiscard]] RoadSpace Roads() const {
    return {{map_size_m, layout.width_m}, min_radius_m, rules};
  }
  [[nodiscard]] DriveSettings Driving() const {
    return {car, FromKmh(speed_limit_kmh), risk, oob_tolerance, jitter};
  }
  [[nodiscard]] Conditions DrawConditions(Rng& rng) const {
    return {rng.Seed(), rng.Uniform(dusk), rng.Uniform(fog)};
  }
};

inline constexpr std::array<std::string_view, 14> kDomainKeys{
    "rules", "map_size",    "min_radius", "road_width",    "lane_width", "side", "markings",
    "car",   "speed_limit", "risk",       "oob_tolerance", "jitter",     "dusk", "fog"};

inline double UsualLaneWidthM(double road_width_m) {
  return road_width_m >= 5 ? road_width_m / 2 : road_width_m;
}

// `domain` with each layer's keys applied in turn. A new road width halves into lanes, and the SBFT
// rules bring the competition's tolerance and no jitter, unless some layer says otherwise.
Domain WithLayers(Domain domain, std::span<const Fields> layers);

Json ToJson(const Domain& domain);

}  // namespace skidpad
