#pragma once

#include <span>
#include <vector>
#include "skidpad/road/road.h"
#include "skidpad/sim/camera.h"

namespace skidpad {

// A camera without roll sees each image row as a straight line on the ground. Near the horizon a
// row spans many metres, and is the average of several such lines.
struct GroundLine {
  int row = 0;
  float weight = 1;  // Against what the row already holds.
  float depth = 0;
  float x_m = 0;
  float x_spread_m = 0;    // Of the band that the line stands for.
  float depth_spread = 0;  // The same, as a share of the depth.
};

// Where a ground line crosses one road segment and its verges.
struct RoadSpan {
  int first_column = 0;
  int end_column = 0;
  float left_m = 0;  // The road coordinates of the line's point at y = 0.
  float along_m = 0;
  float forward_x = 0;
  float forward_y = 0;
};

// A road's middle, with a run-out beyond its end so that a camera sees road until the finish.
struct CentreLine {
  CentreLine(const Road& road, double width_m);
  CentreLine(const Road& road, std::span<const Vec2> run_out);

  struct Reach {
    double aside_m;
    double ahead_m;
    double period_m;  // Distances along the road wrap at this.
  };
  // For each of the lines, which run from far to near, the columns in which it meets the road.
  void FindSpans(const Pose& eye, const View& view, std::span<const GroundLine> lines,
                 const Reach& reach, std::vector<std::vector<RoadSpan>>& spans) const;

  struct Node {
    Vec2 position;
    Vec2 mitre;  // Halfway between the directions before and after.
    Vec2 direction;
    double along_m = 0;
  };
  std::vector<Node> nodes;
  BoxTree segment_boxes;
  // For vectors: the nodes' positions, mitres and directions, x and then y, and one run more.
  static constexpr std::size_t kRunLength = 16;
  std::array<std::vector<double>, 6> by_coordinate;
};

}  // namespace skidpad
