#include "skidpad/drivers/planner.h"

#include <algorithm>

#include "skidpad/drivers/speed_plan.h"

namespace skidpad {
namespace {

// Three moving averages come close to a Gaussian, in linear time. The ends repeat. The window's
// outer values count in part, so the result is continuous in `deviation`.
template <class Value>
std::vector<Value> Smooth(std::vector<Value> values, double deviation) {
  const double half_width = (std::sqrt(4 * deviation * deviation + 1) - 1) / 2;
  const auto reach = static_cast<std::size_t>(half_width);
  const double part = half_width - static_cast<double>(reach);
  const double scale = 1 / (2 * half_width + 1);
  std::vector<Value> padded;
  padded.reserve(values.size() + 2 * reach + 2);
  for (int pass = 0; pass < 3; ++pass) {
    padded.assign(reach + 1, values.front());
    padded.insert(padded.end(), values.begin(), values.end());
    padded.insert(padded.end(), reach + 1, values.back());
    Value sum{};
    for (std::size_t i = 1; i <= 2 * reach + 1; ++i) sum = sum + padded[i];
    for (std::size_t i = 0; i < values.size(); ++i) {
      const Value next = padded[i + 2 * reach + 2];
      values[i] = (sum + (padded[i] + next) * part) * scale;
      sum = sum + (next - padded[i + 1]);
    }
  }
  return values;
}

// risk^exponent, to within 1/1024 in the exponent. Square roots round alike on every machine, and
// std::pow does not.
double RiskFactor(double risk, double exponent) {
  double factor = 1;
  double left = std::abs(exponent);
  double power = risk * risk;
  for (int bit = -1; bit <= 10; ++bit, power = std::sqrt(power)) {
    if (left < std::ldexp(1, -bit)) continue;
    left -= std::ldexp(1, -bit);
    factor *= power;
  }
  return exponent < 0 ? 1 / factor : factor;
}

class Planner final : public Driver {
 public:
  explicit Planner(const PlannerTuning& tuning) : tuning_(tuning) {}

  void Start(const Task& task) override {
    PlanLine(task.scene, CutScale(task.risk));
    PlanSpeed(task);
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
    const double lack_mps =
        speeds_.At(observation.place.along_m + tuning_.speed_lead_s * state.speed_mps) -
        state.speed_mps;
    // It lifts off while it steers, from about town speed on.
    const double throttle = std::min(lack_mps * tuning_.throttle_per_mps, 1.0) *
                            std::max(0.0, 1 - tuning_.throttle_lift * std::abs(bearing) *
                                                  std::min(1.0, state.speed_mps / 15));
    return {tuning_.steering_gain * bearing,
            lack_mps > 0 ? throttle : lack_mps * tuning_.brake_per_mps};
  }

 private:
  // The line runs straight on beyond both ends of the road.
  static constexpr int kLeadM = 40;
  static constexpr double kMaxCutM = 5;

  // Only the risks 0.7 and 1.5 were recorded. Below `careful_below_risk` more care cuts less. Above
  // it the cut fades late, or there would be risks that neither cut nor run wide.
  [[nodiscard]] double CutScale(double risk) const {
    constexpr double kHighRisk = 1.5;
    const double careful = tuning_.careful_below_risk;
    if (risk < careful)
      return RiskFactor(risk / careful, 0.25) * RiskFactor(careful, tuning_.cut_risk_exponent);
    if (careful > 0 && risk < kHighRisk) {
      const double share = (risk - careful) / (kHighRisk - careful);
      risk = careful + (risk - careful) * share * share * share;
    }
    return RiskFactor(risk, tuning_.cut_risk_exponent);
  }

  // Now and then, first at the start, it heads across a bend, whichever way that turns.
  [[nodiscard]] double ShortCutAt(double along_m) const {
    const double length_m = tuning_.short_cut_m;
    if (along_m <= 0 || length_m == 0) return 0;
    const double done = std::fmod(along_m, length_m + tuning_.short_cut_gap_m) / length_m;
    return done < 1 ? tuning_.short_cut * 4 * done * (1 - done) : 0;
  }

  void PlanLine(const Scene& scene, double cut_scale) {
    const std::vector<Pose> on_road = scene.road->EveryMetre();
    std::vector<Pose> poses;
    poses.reserve(on_road.size() + std::size_t{2} * kLeadM);
    for (int metre = -kLeadM; metre < 0; ++metre) poses.push_back(scene.road->PoseAt(metre));
    poses.insert(poses.end(), on_road.begin(), on_road.end());
    for (int metre = 0; metre < kLeadM; ++metre)
      poses.push_back({poses.back().ToWorld({1, 0}), poses.back().forward});
    const double inward = scene.layout.driving_side == Side::kRight ? 1 : -1;
    line_.clear();
    line_.reserve(poses.size());
    for (const Pose& pose : poses) {
      line_.push_back(
          pose.ToWorld({0, scene.layout.lane_centre_left_m() + inward * tuning_.line_shift_m}));
    }

    const std::vector<Vec2> smoothed = Smooth(line_, tuning_.line_smoothing_m);
    std::vector<double> cuts_m(poses.size());
    for (std::size_t i = 0; i < poses.size(); ++i)
      cuts_m[i] = Cross(poses[i].forward, smoothed[i] - line_[i]);
    const std::vector<double> slow_cuts_m = Smooth(cuts_m, tuning_.line_smoothing_m);
    for (std::size_t i = 0; i < poses.size(); ++i) {
      const double cut_m = cut_scale * (cuts_m[i] - tuning_.line_recentring * slow_cuts_m[i]);
      // It shies from the oncoming lane. On its own side, a deep cut turns into a short cut.
      const double share = cut_m * inward > 0
                               ? tuning_.max_inward_m / Norm({cut_m, tuning_.max_inward_m})
                               : 1 + tuning_.outward_growth * cut_m * cut_m;
      const double short_cut = ShortCutAt(static_cast<double>(i) - kLeadM);
      const double left_m = cut_m * share + short_cut * cut_scale * cuts_m[i];
      line_[i] = line_[i] + LeftOf(poses[i].forward) * std::clamp(left_m, -kMaxCutM, kMaxCutM);
    }
  }

  void PlanSpeed(const Task& task) {
    std::vector<double> curvatures(line_.size() - 2 * kLeadM);
    for (std::size_t i = 0; i < curvatures.size(); ++i) {
      const Vec2 before = line_[i + kLeadM] - line_[i + kLeadM - 1];
      const Vec2 after = line_[i + kLeadM + 1] - line_[i + kLeadM];
      const double squared = std::max(Dot(before, after), 0.01);
      curvatures[i] = Cross(before, after) / (squared * std::sqrt(squared));
    }
    const double grip_mps2 = RiskFactor(task.risk, tuning_.grip_risk_exponent) * kGravityMps2;
    const double braking_mps2 = tuning_.braking_share * grip_mps2;
    constexpr double kCrawlMps = 3;  // So that it always reaches the finish.
    speeds_ = SpeedPlan(Smooth(std::move(curvatures), tuning_.curvature_smoothing_m),
                        {task.speed_limit_mps, tuning_.cornering_share * grip_mps2, braking_mps2},
                        std::max(kCrawlMps, std::sqrt(2 * braking_mps2 * tuning_.stop_beyond_m)));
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
