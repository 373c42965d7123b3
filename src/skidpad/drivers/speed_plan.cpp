#include "skidpad/drivers/speed_plan.h"

#include <algorithm>

namespace skidpad {
namespace {

std::vector<double> Curvatures(const Road& road, std::size_t reach) {
  const std::vector<Pose> poses = road.EveryMetre();
  std::vector<double> curvatures(poses.size());
  for (std::size_t i = 0; i < poses.size(); ++i) {
    const std::size_t from = std::max(i, reach) - reach;
    const std::size_t to = std::min(i + reach, poses.size() - 1);
    curvatures[i] = Distance(poses[from].forward, poses[to].forward) /
                    std::max(1.0, static_cast<double>(to - from));
  }
  return curvatures;
}

}  // namespace

SpeedPlan::SpeedPlan(std::vector<double> curvatures, const Limits& limits, double end_speed_mps)
    : speeds_mps_(std::move(curvatures)) {
  double squared = end_speed_mps * end_speed_mps;
  for (std::size_t i = speeds_mps_.size(); i-- > 0;) {
    const double curvature = std::abs(speeds_mps_[i]);
    squared = std::min({limits.speed_mps * limits.speed_mps, squared + 2 * limits.braking_mps2,
                        limits.cornering_mps2 / std::max(curvature, 1e-9)});
    speeds_mps_[i] = std::sqrt(squared);
  }
}

SpeedPlan::SpeedPlan(const Road& road, const Limits& limits, std::size_t reach_m)
    : SpeedPlan(Curvatures(road, reach_m), limits, limits.speed_mps) {}

double SpeedPlan::At(double along_m) const {
  return speeds_mps_[static_cast<std::size_t>(
      std::clamp(along_m, 0.0, static_cast<double>(speeds_mps_.size() - 1)))];
}

}  // namespace skidpad
