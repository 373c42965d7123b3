#pragma once

#include <vector>

#include "skidpad/road/road.h"

namespace skidpad {

// The highest speed at each metre of a road that keeps within given accelerations.
class SpeedPlan {
 public:
  struct Limits {
    double speed_mps;
    double cornering_mps2;
    double braking_mps2;
    double curvature_reach_m;
  };

  SpeedPlan() = default;
  SpeedPlan(const Road& road, const Limits& limits);

  [[nodiscard]] double At(double along_m) const;

 private:
  std::vector<double> speeds_mps_;
};

}  // namespace skidpad
