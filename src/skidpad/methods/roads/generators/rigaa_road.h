#pragma once

// RIGAA's roads, and the point car that scores them without a simulator.

#include <optional>
#include <vector>

#include "skidpad/base/rng.h"

namespace skidpad::rigaa {

inline constexpr int kLeastLengthM = 5;
inline constexpr int kLengths = 25;
inline constexpr int kLeastAngleDeg = 10;
inline constexpr int kAngles = 70;

struct Piece {
  enum class Kind { kStraight, kRight, kLeft };
  Kind kind = Kind::kStraight;
  int length_m = 0;   // Of a straight.
  int angle_deg = 0;  // Of a turn.

  [[nodiscard]] int value() const { return kind == Kind::kStraight ? length_m : angle_deg; }
};
using Pieces = std::vector<Piece>;

Piece RandomPiece(Rng& rng);

// The start and each piece's end, while the road is on the map.
std::vector<Vec2> Trace(const Pieces& pieces, double map_size_m);
inline bool LeavesMap(const Pieces& pieces, double map_size_m) {
  return Trace(pieces, map_size_m).size() <= pieces.size();
}

// About every 5 m. Nothing for a road that RIGAA itself rejects.
std::optional<std::vector<Vec2>> Waypoints(const Pieces& pieces, double map_size_m);

// How far the point car strays from the waypoints, in metres.
double SurrogateScore(const std::vector<Vec2>& waypoints);
// A seed above this is good enough.
inline constexpr double kGoodScore = 2.8;

}  // namespace skidpad::rigaa
