#include "skidpad/sim/drive.h"

#include <algorithm>

#include "skidpad/base/hash.h"
#include "skidpad/sim/oracles/oracle.h"

namespace skidpad {
namespace {

constexpr double kSbftStartM = 2.5;
constexpr double kMarginSlackM = 0.1;  // A margin is measured at three points only.

Pose StartPose(const Scene& scene, const Car& car) {
  const Road& road = *scene.road;
  const double left_m = scene.layout.lane_centre_left_m();
  if (road.rules() != Rules::kSbft) return road.PoseAt(StartAlongM(road, car), left_m);
  return {road.Beside(0, left_m + car.sbft_position_right_m) + road.direction(0) * kSbftStartM,
          road.direction(0)};
}

CarState Jittered(CarState state, double amount, std::uint64_t seed) {
  Rng rng(seed, "jitter");
  const auto jitter = [&](double low, double high) { return amount * rng.Uniform(low, high); };
  state.pose.origin = state.pose.ToWorld({0, jitter(-0.15, 0.15)});
  state.pose.forward = Unit(Rotate(state.pose.forward, {1, jitter(-Radians(1), Radians(1))}));
  state.speed_mps *= 1 - jitter(0, 0.03);
  return state;
}

}  // namespace

double Drive::MaxOobShare() const {
  return std::ranges::max(samples, {}, &DriveSample::oob_share).oob_share;
}

double Drive::MinMarginM() const {
  return std::ranges::min(samples, {}, &DriveSample::margin_m).margin_m;
}

std::size_t Drive::CriticalIndex() const {
  if (end != kFinished) return samples.size() - 1;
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

double StartAlongM(const Road& road, const Car& car) {
  return road.rules() == Rules::kSbft ? kSbftStartM : car.body.rear_m + 0.5;
}

DriveLoop::DriveLoop(Scene scene, DriveSettings settings, double rate_hz,
                     const OutsideSimulator* outside)
    : scene_(std::move(scene)),
      settings_(std::move(settings)),
      dt_s_(1 / rate_hz),
      car_(MakeCar(settings_.car)),
      actual_car_(car_),
      task_{scene_, car_, 0, settings_.risk},
      lane_(*scene_.road, scene_.layout),
      outside_(outside != nullptr ? outside->make() : nullptr) {
  const std::optional<Interval> stretch_m = settings_.stretch_m;
  const Pose pose = stretch_m
                        ? scene_.road->PoseAt(stretch_m->low, scene_.layout.lane_centre_left_m())
                        : StartPose(scene_, car_);
  DriveSample start{.state = Jittered({pose, settings_.speed_limit_mps}, settings_.jitter,
                                      settings_.jitter_seed.value_or(scene_.conditions.seed)),
                    .place = {stretch_m ? scene_.road->SegmentAt(stretch_m->low) : 0}};
  task_.speed_limit_mps = start.state.speed_mps;
  if (!stretch_m) start.state.speed_mps = 0;
  for (const auto& [condition, level] : scene_.conditions.Active()) {
    if (condition->alter != nullptr) condition->alter(level, actual_car_);
    if (condition->relay != nullptr)
      relays_.push_back(condition->relay(level, Rng(scene_.conditions.seed, condition->name)));
  }
  for (const OracleKind& kind : OracleKinds()) {
    if (Oracle oracle = kind.make({scene_, car_, settings_, task_.speed_limit_mps, dt_s_}))
      oracles_.emplace_back(kind.ending, std::move(oracle));
  }
  if (outside_) outside_->Reset(scene_, actual_car_, start.state);
  drive.samples.reserve(512);
  if (outside_) start.state = outside_->State();
  drive.samples.push_back(start);
  JudgeNewest();
}

const Image& DriveLoop::Frame(const View& view) {
  if (!viewer_ && outside_) {
    viewer_.emplace(scene_, [this](const Pose&, const View& aimed, Image& frame) {
      frame = outside_->Frame(aimed);
      return Uprights();
    });
  }
  if (!viewer_) viewer_.emplace(scene_);
  return viewer_->Render(now().state.pose, view, frame_);
}

void DriveLoop::Step(Controls controls) {
  controls = Command(controls);
  if (outside_) outside_->Step(controls, dt_s_);
  MoveTo(outside_ ? outside_->State() : Advance(actual_car_, now().state, controls, dt_s_));
}

Controls DriveLoop::Command(Controls controls) {
  if (!std::isfinite(controls.steer_rad) || !std::isfinite(controls.pedal)) {
    throw InputError("the driver gave NaN or infinity (steering {}, pedal {}) after {:.2f} s",
                     controls.steer_rad, controls.pedal, now().time_s);
  }
  drive.samples.back().controls = controls;
  for (Relay& relay : relays_) controls = relay(controls, dt_s_);
  return controls;
}

void DriveLoop::MoveTo(const CarState& state) {
  drive.samples.push_back({.time_s = static_cast<double>(drive.samples.size()) * dt_s_,
                           .state = state,
                           .place = now().place,
                           .controls = now().controls});
  JudgeNewest();
}

void DriveLoop::JudgeNewest() {
  const Road& road = *scene_.road;
  const Footprint& body = car_.body;
  DriveSample& sample = drive.samples.back();
  const Pose& pose = sample.state.pose;
  sample.place = road.Locate(pose.origin, sample.place.segment);
  sample.margin_m = lane_.Margin(pose, body, sample.place);
  const double to_end_m = std::min(sample.place.along_m, road.length_m() - sample.place.along_m);
  // Most samples are clearly inside, and need no polygon clipped.
  const bool clearly_inside =
      sample.margin_m > kMarginSlackM && to_end_m > body.front_m + body.rear_m;
  if (!clearly_inside && !settings_.only_peak_share)
    sample.oob_share = lane_.ShareOutside(pose, body, sample.place.segment);
  for (auto& [ending, oracle] : oracles_) {
    if (oracle(sample, drive.measures) && !done()) drive.end = ending;
  }
  if (done() && settings_.only_peak_share) MeasurePeakShare();
}

// A body that is some way over the edge has at most a strip of that width outside. It overhangs the
// road's ends most in the first and last samples.
void DriveLoop::MeasurePeakShare() {
  const Footprint& body = car_.body;
  double peak = 0;
  const auto measure = [&](DriveSample& sample) {
    sample.oob_share = lane_.ShareOutside(sample.state.pose, body, sample.place.segment);
    peak = std::max(peak, sample.oob_share);
  };
  measure(drive.samples.front());
  measure(drive.samples.back());
  measure(*std::ranges::min_element(drive.samples, {}, &DriveSample::margin_m));
  for (DriveSample& sample : drive.samples) {
    if (peak < 1 && kMarginSlackM - sample.margin_m > peak * (body.left_m + body.right_m))
      measure(sample);
  }
}

Drive RunDrive(const Scene& scene, const DriveSettings& settings, Driver& driver,
               const OutsideSimulator* outside, const std::function<void(DriveLoop&)>& onlooker) {
  DriveLoop loop(scene, settings, driver.rate_hz(), outside);
  driver.Start(loop.task());
  const std::optional<View> view = driver.view();
  while (true) {
    if (onlooker) onlooker(loop);
    if (loop.done()) return std::move(loop.drive);
    loop.Step(driver.Act(loop.Observe(view ? &loop.Frame(*view) : nullptr)));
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
