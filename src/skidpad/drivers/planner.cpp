#include "skidpad/drivers/planner.h"

#include <algorithm>

#include "skidpad/drivers/speed_plan.h"

namespace skidpad {
namespace {

// Three moving averages come close to a Gaussian, in linear time. The ends repeat.
template <class Value>
std::vector<Value> Smooth(std::vector<Value> values, double deviation) {
  const auto reach =
      static_cast<std::ptrdiff_t>(std::lround((std::sqrt(4 * deviation * deviation + 1) - 1) / 2));
  const std::ptrdiff_t count = std::ssize(values);
  const auto at = [&](std::ptrdiff_t i) {
    return values[std::clamp<std::ptrdiff_t>(i, 0, count - 1)];
  };
  std::vector<Value> smoothed(values.size());
  for (int pass = 0; pass < 3; ++pass) {
    Value sum{};
    for (std::ptrdiff_t i = -reach; i <= reach; ++i) sum = sum + at(i);
    for (std::ptrdiff_t i = 0; i < count; ++i) {
      smoothed[i] = sum * (1 / static_cast<double>(2 * reach + 1));
      sum = sum + (at(i + reach + 1) - at(i - reach));
    }
    values.swap(smoothed);
  }
  return values;
}

class Planner final : public Driver {
 public:
  explicit Planner(const PlannerTuning& tuning) : tuning_(tuning) {}

  void Start(const Task& task) override {
    const double grip_mps2 = task.risk * kGravityMps2;
    speeds_ =
        SpeedPlan(*task.scene.road, {task.speed_limit_mps, tuning_.cornering_share * grip_mps2,
                                     tuning_.braking_share * grip_mps2, tuning_.curvature_reach_m});
    PlanLine(task.scene);
  }

  Controls Act(const Observation& observation) override {
    const CarState& state = observation.state;
    const double ahead_m =
        std::max(tuning_.min_look_ahead_m, tuning_.look_ahead_s * state.speed_mps);
    const double index = std::clamp(observation.place.along_m + ahead_m + kLeadM, 0.0,
                                    static_cast<double>(line_.size() - 2));
    const auto before = static_cast<std::size_t>(index);
    const Vec2 target = state.pose.ToLocal(
        Lerp(line_[before], line_[before + 1], index - static_cast<double>(before)));
    // The sine of the bearing: near enough to the angle up to full lock, and exact arithmetic.
    const double bearing = target.y / (Norm(target) + 1e-9);
    return {tuning_.steering_gain * bearing,
            tuning_.pedal_per_mps * (speeds_.At(observation.place.along_m) - state.speed_mps)};
  }

 private:
  // The line runs straight on beyond both ends of the road.
  static constexpr int kLeadM = 40;

  void PlanLine(const Scene& scene) {
    std::vector<Pose> poses;
    for (int metre = -kLeadM; metre < 0; ++metre) poses.push_back(scene.road->PoseAt(metre));
    std::ranges::copy(scene.road->EveryMetre(), std::back_inserter(poses));
    for (int metre = 0; metre < kLeadM; ++metre)
      poses.push_back({poses.back().ToWorld({1, 0}), poses.back().forward});

    line_.clear();
    for (const Pose& pose : poses)
      line_.push_back(pose.ToWorld({0, scene.layout.lane_centre_left_m()}));
    const std::vector<Vec2> smoothed = Smooth(line_, tuning_.line_smoothing_m);
    std::vector<double> cuts_m(poses.size());
    for (std::size_t i = 0; i < poses.size(); ++i)
      cuts_m[i] = Cross(poses[i].forward, smoothed[i] - line_[i]);
    const std::vector<double> slow_cuts_m = Smooth(cuts_m, tuning_.line_smoothing_m);

    const double inward = scene.layout.driving_side == Side::kRight ? 1 : -1;
    for (std::size_t i = 0; i < poses.size(); ++i) {
      const double cut_m = cuts_m[i] - tuning_.line_recentring * slow_cuts_m[i];
      const double limit_m = cut_m * inward > 0 ? tuning_.max_inward_m : tuning_.max_outward_m;
      line_[i] = line_[i] + LeftOf(poses[i].forward) * (cut_m * limit_m / Norm({cut_m, limit_m}));
    }
  }

  PlannerTuning tuning_;
  SpeedPlan speeds_;
  std::vector<Vec2> line_;  // A point a metre.
};

}  // namespace

std::unique_ptr<Driver> MakePlanner(const PlannerTuning& tuning) {
  return std::make_unique<Planner>(tuning);
}

}  // namespace skidpad
