#pragma once

#include <vector>

#include "skidpad/road/road.h"

namespace skidpad {

struct Arc {
  Pose start;
  double length_m = 0;
  double curvature = 0;  // In 1/m, left positive; 0 for a line.

  [[nodiscard]] Pose PoseAt(double along_m) const;
};

// The centre line as lines and arcs that join without a gap or a kink, and pass within a centimetre
// of every node.
std::vector<Arc> ArcsOf(const Road& road);

}  // namespace skidpad
