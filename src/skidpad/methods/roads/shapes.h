#pragma once

// How many different roads break a subject. Unlike the feature map, this has no bins, knows nothing
// of the drive, and does not depend on who else competes. No generator may use it.

#include <array>

#include "skidpad/road/road.h"

namespace skidpad {

// The road from 30 m before a place to 30 m after it, as seen from there. Beyond its ends it is
// taken to run straight on.
class RoadShape {
 public:
  RoadShape(const Road& road, double along_m);

  // The most that the two centre lines part, when they are laid on one another at their places.
  [[nodiscard]] double DistanceM(const RoadShape& other) const;

 private:
  std::array<Vec2, 13> points_;
};

// Shapes are distinct if somewhere they part by a whole road's width.
class DistinctShapes {
 public:
  static constexpr double kApartM = 8;

  // Keeps it if it is distinct from all that were kept, and says so.
  bool Offer(const RoadShape& shape);

 private:
  std::vector<RoadShape> kept_;
};

}  // namespace skidpad
