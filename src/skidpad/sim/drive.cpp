#include "skidpad/sim/drive.h"

#include <algorithm>

#include "skidpad/base/hash.h"
#include "skidpad/base/rng.h"

namespace skidpad {
namespace {

constexpr double kStallS = 10;
constexpr double kStallM = 1;
constexpr double kSbftStartM = 2.5;
constexpr double kSbftGoalM = 8;

// The point that the rules call the car's position.
Vec2 RulePosition(const Road& road, const Car& car, const Pose& pose) {
  return pose.ToWorld({0, road.rules() == Rules::kSbft ? -car.sbft_position_right_m : 0});
}

Pose StartPose(const Scene& scene, const Car& car) {
  const Road& road = *scene.road;
  const double left_m = scene.layout.lane_centre_left_m();
  if (road.rules() != Rules::kSbft) return road.PoseAt(StartAlongM(road, car), left_m);
  return {road.Beside(0, left_m + car.sbft_position_right_m) + road.direction(0) * kSbftStartM,
          road.direction(0)};
}

// Decides when and how a drive ends.
class Referee {
 public:
  Referee(const Scene& scene, const Car& car, const DriveSettings& settings, double dt_s)
      : road_(*scene.road), car_(car), tolerance_(settings.oob_tolerance), dt_s_(dt_s) {
    // The competition has no time limit. Its stand-in never cuts a car that creeps down the road.
    const double slowest_mps = road_.rules() == Rules::kSbft
                                   ? kStallM / kStallS / 2
                                   : std::min(settings.speed_limit_mps, FromKmh(30)) / 4;
    time_limit_s_ = 2 * kStallS + road_.length_m() / slowest_mps;
  }

  std::optional<DriveEnd> Judge(const DriveSample& sample) {
    const Vec2 position = RulePosition(road_, car_, sample.state.pose);
    const bool outside = sample.oob_share > tolerance_;
    if (road_.rules() == Rules::kSbft) {
      if (Distance(position, road_.nodes().back()) < kSbftGoalM) return DriveEnd::kFinished;
    } else if (!outside) {
      // Ends a step before the bonnet would overhang the end of the lane.
      const double reach_m = car_.body.front_m + 1 + sample.state.speed_mps * dt_s_;
      if (sample.place.along_m + reach_m >= road_.length_m()) return DriveEnd::kFinished;
    }
    if (sample.time_s == 0 || Distance(position, anchor_) > kStallM) {
      anchor_ = position;
      anchor_time_s_ = sample.time_s;
    }
    if (sample.time_s - anchor_time_s_ > kStallS) return DriveEnd::kStalled;
    if (outside) return DriveEnd::kLeftLane;
    if (sample.time_s > time_limit_s_) return DriveEnd::kTimedOut;
    return std::nullopt;
  }

 private:
  const Road& road_;
  const Car& car_;
  double tolerance_;
  double dt_s_;
  double time_limit_s_;
  Vec2 anchor_;
  double anchor_time_s_ = 0;
};

}  // namespace

double Drive::MaxOobShare() const {
  return std::ranges::max(samples, {}, &DriveSample::oob_share).oob_share;
}

double Drive::MinMarginM() const {
  return std::ranges::min(samples, {}, &DriveSample::margin_m).margin_m;
}

std::size_t Drive::CriticalIndex() const {
  if (end != DriveEnd::kFinished) return samples.size() - 1;
  return static_cast<std::size_t>(std::ranges::min_element(samples, {}, &DriveSample::margin_m) -
                                  samples.begin());
}

std::uint64_t Drive::TraceHash() const {
  Fingerprint fingerprint;
  for (const DriveSample& sample : samples) {
    fingerprint.Add(sample.state.pose.origin.x);
    fingerprint.Add(sample.state.pose.origin.y);
    fingerprint.Add(sample.controls.steer_rad);
  }
  return fingerprint.value();
}

void MeasureInLane(const Road& road, const Lane& lane, const Footprint& body, DriveSample& sample) {
  const Pose& pose = sample.state.pose;
  sample.place = road.Locate(pose.origin, sample.place.segment);
  sample.margin_m = lane.Margin(pose, body, sample.place);
  const double to_end_m = std::min(sample.place.along_m, road.length_m() - sample.place.along_m);
  // Most samples are clearly inside, and need no polygon clipped.
  const bool clearly_inside = sample.margin_m > 0.1 && to_end_m > body.front_m + body.rear_m;
  sample.oob_share = clearly_inside ? 0 : lane.ShareOutside(pose, body, sample.place.segment);
}

double StartAlongM(const Road& road, const Car& car) {
  return road.rules() == Rules::kSbft ? kSbftStartM : car.body.rear_m + 0.5;
}

CarState Jittered(CarState state, double amount, std::uint64_t seed) {
  Rng rng(seed, "jitter");
  const auto jitter = [&](double low, double high) { return amount * rng.Uniform(low, high); };
  state.pose.origin = state.pose.ToWorld({0, jitter(-0.15, 0.15)});
  state.pose.forward = Unit(Rotate(state.pose.forward, {1, jitter(-Radians(1), Radians(1))}));
  state.speed_mps *= 1 - jitter(0, 0.03);
  return state;
}

Drive RunDrive(const Scene& scene, const DriveSettings& settings, Driver& driver,
               Simulator& simulator) {
  const Car car = MakeCar(settings.car);
  const CarState start = Jittered({StartPose(scene, car), settings.speed_limit_mps},
                                  settings.jitter, scene.conditions.seed);
  const Task task{scene, car, start.speed_mps, settings.risk};

  simulator.Reset(scene, car, {.pose = start.pose});
  driver.Start(task);
  const std::optional<View> view = driver.view();
  const double dt_s = 1 / driver.rate_hz();
  const Lane lane(*scene.road, scene.layout);
  Referee referee(scene, car, settings, dt_s);

  Drive drive;
  drive.samples.reserve(512);
  for (DriveSample sample;;) {
    sample.time_s = static_cast<double>(drive.samples.size()) * dt_s;
    sample.state = simulator.State();
    MeasureInLane(*scene.road, lane, car.body, sample);
    if (const std::optional<DriveEnd> end = referee.Judge(sample)) {
      drive.end = *end;
      drive.samples.push_back(sample);
      return drive;
    }
    sample.controls = driver.Act(
        {sample.time_s, sample.state, sample.place, view ? &simulator.Frame(*view) : nullptr});
    if (!std::isfinite(sample.controls.steer_rad) || !std::isfinite(sample.controls.pedal)) {
      throw InputError("the driver gave NaN or infinity (steering {}, pedal {}) after {:.2f} s",
                       sample.controls.steer_rad, sample.controls.pedal, sample.time_s);
    }
    drive.samples.push_back(sample);
    simulator.Step(sample.controls, dt_s);
  }
}

std::vector<FeatureSample> FeatureSamples(const Scene& scene, const Car& car, const Drive& drive,
                                          std::size_t count) {
  const Lane lane(*scene.road, scene.layout);
  std::vector<FeatureSample> samples;
  samples.reserve(count);
  for (const DriveSample& sample : std::span(drive.samples).first(count)) {
    const Vec2 position = RulePosition(*scene.road, car, sample.state.pose);
    samples.push_back({position, sample.place.along_m,
                       Degrees(sample.state.steer_rad) * car.steering_ratio,
                       lane.DistanceInside(position, sample.place.segment)});
  }
  return samples;
}

}  // namespace skidpad
