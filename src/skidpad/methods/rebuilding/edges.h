#pragma once

#include "skidpad/methods/rebuilding/ground.h"
#include "skidpad/road/lane.h"

namespace skidpad::rebuilding {

struct FoundRoad {
  RoadLayout layout;
  std::vector<std::vector<Vec2>> middles;  // Of the road, along each path.
};

// The lane that the car mostly drove in, between the nearest lines or edges that last, and a lane
// beside it if there is one. It has one width all the way, and stops where the road is
// wider are marked. Throws an InputError if there is none.
FoundRoad FindRoad(const Footage& footage, std::span<Path> paths, const Calibration& calibration,
                   int threads);

}  // namespace skidpad::rebuilding
