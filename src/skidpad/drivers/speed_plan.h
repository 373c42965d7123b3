#pragma once

#include <vector>

#include "skidpad/road/road.h"

namespace skidpad {

// The highest speed at each metre of a way that keeps within given accelerations.
class SpeedPlan {
 public:
  struct Limits {
    double speed_mps;
    double cornering_mps2;
    double braking_mps2;
  };

  SpeedPlan() = default;
  // `curvatures` has one value a metre.
  SpeedPlan(std::vector<double> curvatures, const Limits& limits, double end_speed_mps);
  // Along the centre line, with its curvature averaged over `reach_m` each way.
  SpeedPlan(const Road& road, const Limits& limits, std::size_t reach_m);

  [[nodiscard]] double At(double along_m) const;

 private:
  std::vector<double> speeds_mps_;
};

}  // namespace skidpad
