#pragma once

#include "skidpad/sim/drive.h"

namespace skidpad {

// What an oracle is told before a drive. It all outlives the oracle.
struct Course {
  const Scene& scene;
  const Car& car;
  const DriveSettings& settings;
  double speed_limit_mps;
  double dt_s;

  [[nodiscard]] bool IsSbft() const { return scene.road->rules() == Rules::kSbft; }
};

struct OracleKind {
  std::string_view ending;               // The drive's `end`, and a failure's `reason`.
  std::string_view words;                // How such a failure's title starts.
  Oracle (*make)(const Course& course);  // Empty where it has nothing to judge.
  // For the contract test: adds what it judges to an empty straight road, if it needs more.
  void (*example)(Scene& scene, DriveSettings& settings) = nullptr;
};

std::span<const OracleKind> OracleKinds();

// The measures of some oracles.
inline constexpr std::string_view kStopLineGap = "stop_line_gap_m";
inline constexpr std::string_view kBoardGap = "board_gap_m";
inline constexpr std::string_view kWaypointMiss = "waypoint_miss_m";

// The distance from the car's body to the board; 0 if they touch.
double GapToBoard(const Pose& car, const Footprint& body, const Board& board);

}  // namespace skidpad
