#include "skidpad/drivers/speed_plan.h"

#include <algorithm>

namespace skidpad {

SpeedPlan::SpeedPlan(const Road& road, const Limits& limits)
    : speeds_mps_(static_cast<std::size_t>(road.length_m()) + 1) {
  const auto reach = static_cast<std::size_t>(std::max(1.0, limits.curvature_reach_m));
  const std::vector<Pose> poses = road.EveryMetre();
  double squared = limits.speed_mps * limits.speed_mps;
  for (std::size_t i = speeds_mps_.size(); i-- > 0;) {
    const std::size_t from = std::max(i, reach) - reach;
    const std::size_t to = std::min(i + reach, poses.size() - 1);
    const double curvature = Distance(poses[from].forward, poses[to].forward) /
                             std::max(1.0, static_cast<double>(to - from));
    squared = std::min({limits.speed_mps * limits.speed_mps, squared + 2 * limits.braking_mps2,
                        limits.cornering_mps2 / std::max(curvature, 1e-9)});
    speeds_mps_[i] = std::sqrt(squared);
  }
}

double SpeedPlan::At(double along_m) const {
  return speeds_mps_[static_cast<std::size_t>(
      std::clamp(along_m, 0.0, static_cast<double>(speeds_mps_.size() - 1)))];
}

}  // namespace skidpad
