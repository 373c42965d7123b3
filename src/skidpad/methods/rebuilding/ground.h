#pragma once

#include "skidpad/methods/rebuilding/paths.h"
#include "skidpad/road/road.h"

namespace skidpad::rebuilding {

// A path beside a line that runs about the same way.
struct Route {
  Route(const Path& own_path, std::vector<Vec2> points);

  const Path* path;
  Road line;
  std::vector<RoadPlace> places;  // Of the path's stops.
};

// The ground along a line, from above. Rows follow the line, and columns go from right to left.
struct Strip {
  Image colours;
  std::vector<std::uint8_t>
      distances;  // In heights of the camera that saw each cell. 0 if none did.
};

struct StripShape {
  double first_m;
  double row_m;
  int rows;
  double column_m;
  int columns;
};

// Each cell is from the last frame that shows it, which is the nearest.
Strip StripAlong(const Route& route, const StripShape& shape, const Footage& footage,
                 const Calibration& calibration);

// Points evenly apart, moved onto parabolas through those within a few times `reach` of them.
std::vector<Vec2> Smoothed(std::span<const Vec2> points, double reach);

}  // namespace skidpad::rebuilding
