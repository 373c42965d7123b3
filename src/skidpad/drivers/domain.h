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
  std::map<std::string_view, Interval> ranges;  // By condition. Any other has its usual one.
  std::shared_ptr<const World> world = DrawnWorld();

  // Whether hazards that `ranges` lacks have their everyday ones. Unstated, they have not.
  std::optional<bool> hazards;

  [[nodiscard]] Interval Range(const Condition& condition) const {
    if (const auto range = ranges.find(condition.name); range != ranges.end()) return range->second;
    return hazards == true && condition.IsHazard() ? condition.everyday : condition.usual;
  }
  // The hazards that only some drives have, two on average. Other conditions are drawn for each.
  [[nodiscard]] std::vector<const Condition*> Occasional() const;
  [[nodiscard]] Domain WithoutOccasional() const;
  [[nodiscard]] Scene SceneOf(std::shared_ptr<const Road> road, Conditions conditions) const {
    return {std::move(road), layout, std::move(conditions), {}, world};
  }
  // For a road of another width: half of it, unless the world was recorded with one lane.
  [[nodiscard]] double LaneWidthFor(double road_width_m) const;
  [[nodiscard]] RoadSpace Roads() const {
    return {{map_size_m, layout.width_m}, min_radius_m, rules};
  }
  [[nodiscard]] DriveSettings Driving() const {
    return {car, FromKmh(speed_limit_kmh), risk, oob_tolerance, jitter};
  }
  [[nodiscard]] Conditions DrawConditions(Rng& rng) const {
    return DrawConditions(rng.Seed(), rng);
  }
  [[nodiscard]] Conditions DrawConditions(std::uint64_t seed, Rng& rng) const;
  [[nodiscard]] Conditions MildestConditions(std::uint64_t seed) const;
  // With each range narrowed to the level of one drive.
  [[nodiscard]] Domain FixedAt(const Conditions& conditions) const;
};

Fields::Names DomainKeys();

inline double UsualLaneWidthM(double road_width_m) {
  return road_width_m >= 5 ? road_width_m / 2 : road_width_m;
}

// `domain` with each layer's keys applied in turn. A new road width halves into lanes, and the SBFT
// rules bring the competition's tolerance and no jitter, unless some layer says otherwise.
Domain WithLayers(Domain domain, std::span<const Fields> layers);

// As that, for new cases: a recorded world first brings its own road and its own light.
Domain NewDomain(Domain defaults, std::span<const Fields> layers);

// That of the last layer that names one, or null.
std::shared_ptr<const World> WorldNamedIn(std::span<const Fields> layers);

Json ToJson(const Domain& domain);
// The one that `holder` stores under `key`.
Domain StoredDomain(const Fields& holder, std::string_view key = "domain");

}  // namespace skidpad
