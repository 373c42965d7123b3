#pragma once

#include <vector>

#include "skidpad/base/fields.h"
#include "skidpad/sim/drive.h"

namespace skidpad {

// A drive's path, coarse enough to store with every outcome. It lets a later run draw the drive
// without the model that made it.
struct LanePath {
  Interval along_m;
  std::vector<int> left_cm;  // Of the centre line, at evenly spaced places from end to end.

  [[nodiscard]] std::vector<Vec2> PointsOn(const Road& road) const;
};

LanePath LanePathOf(const Drive& drive);

Json ToJson(const LanePath& path);
// The "path" of an outcome's measures. Empty if there is none.
LanePath LanePathIn(const Json& measures);

}  // namespace skidpad
