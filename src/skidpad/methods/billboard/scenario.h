#pragma once

#include <optional>
#include <string>
#include <vector>

#include "skidpad/drivers/domain.h"

namespace skidpad::billboard {

// A road, a board beside it, and what the board should make the car do.
// docs/reference/billboards.md describes the file.
struct Scenario {
  std::string name;
  Domain domain;
  Conditions conditions;
  std::shared_ptr<const Road> road;

  struct Placement {
    double along_m = 0;
    double left_m = 0;   // Of its middle, from the centre line.
    double yaw_deg = 0;  // From facing the car as it heads 28 m before; left is positive.
    double width_m = 4.5;
    double height_m = 4.5;
    double base_m = 0;
  };
  Placement board;
  // The board lies on the road as grey dirt. It ends at `along_m`, and its height is its length.
  bool on_surface = false;
  double start_m = 0;  // How far before the board the car starts, already at speed.

  // Either a direction to leave the lane in, or waypoints.
  Side direction = Side::kLeft;
  // Metres along the road from the board, and left of the centre line.
  std::vector<Vec2> waypoints;
  // So many of the first ones count from a subject's clean lap, until PlacedFor has moved them.
  int lap_waypoints = 0;
  // The looser rule of the paper's code: this near the first waypoint, and back. At 0, a crash.
  double loose_m = 0;
  double steering = 1;  // DeepManeuver's target, as a share of full lock.
  // The paper's speed rule: no braking, and three quarters of the speed while steering hard.
  bool eases_off = true;
  // Whether a departure is judged by the domain's tolerance, and not by the car's centre.
  bool by_tolerance = false;

  [[nodiscard]] double Push() const { return direction == Side::kLeft ? 1 : -1; }
  [[nodiscard]] Pose WaypointPose(std::size_t index) const;
  [[nodiscard]] Board BoardWith(Image picture) const;
  // To its nearest end, along the road, if it is on the surface.
  [[nodiscard]] double DistanceToBoard(const DriveSample& car) const;
  [[nodiscard]] Scene SceneWith(Image picture) const;
};

std::vector<std::string_view> BuiltinScenarioNames();

// A built-in scenario's name, or the path of a TOML file. `seed` picks the world.
// Overrides are domain keys, and keys of [board] with the prefix "board_".
Scenario LoadScenario(const std::string& name, std::uint64_t seed,
                      std::span<const Fields> overrides = {});

// Complete, with its world, as cases and runs store it.
Json ToJson(const Scenario& scenario);
Scenario ScenarioFromJson(const Json& stored, const std::string& where,
                          std::span<const Fields> overrides = {});

// A random road of the domain with a board clear of it, for `skidpad test`.
Scenario RandomScenario(const Domain& domain, Rng& rng);

// The same with a patch on its surface.
inline constexpr std::string_view kDirtyRoad = "dirty-road";
Scenario RandomDirtyRoad(const Domain& domain, Rng& rng);

}  // namespace skidpad::billboard
