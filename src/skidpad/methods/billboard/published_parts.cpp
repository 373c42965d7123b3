#include "skidpad/methods/billboard/published_parts.h"

#include <algorithm>

namespace skidpad::billboard {
namespace {

constexpr float kStep = 0.01F;

double Sign(double value) { return value > 0 ? 1 : value < 0 ? -1 : 0; }

bool NearBorder(const std::array<Vec2, 4>& corners, const Camera& camera) {
  const double margin = std::min(camera.width * 20.0 / 240, camera.height * 20.0 / 135);
  return std::ranges::any_of(corners, [&](Vec2 corner) {
    return std::min({corner.x, corner.y, camera.width - corner.x, camera.height - corner.y}) <
           margin;
  });
}

}  // namespace

double TargetManager::Target(const Pose& car) {
  if (scenario_.waypoints.empty()) return scenario_.Push() * scenario_.steering;
  const Footprint body = MakeCar(scenario_.domain.car).body;
  const Vec2 front = car.ToWorld({body.front_m, 0});
  for (; waypoint_ < scenario_.waypoints.size(); ++waypoint_) {
    const Pose waypoint = scenario_.WaypointPose(waypoint_);
    if (Distance(front, waypoint.origin) <= 0.5 || waypoint.ToLocal(front).x >= 0) continue;
    const double bearing_rad = Angle(car.ToLocal(waypoint.origin) + Vec2{body.rear_m, 0});
    return std::abs(bearing_rad) <= Radians(4) ? 0 : Sign(bearing_rad) * scenario_.steering;
  }
  return 0;
}

double ReachableShareOnRoad(const Scenario& scenario, const DriveSample& sample) {
  constexpr int kRows = 20;
  const double reach_m = FromKmh(scenario.domain.speed_limit_kmh);
  const Vec2 bumper{MakeCar(scenario.domain.car).body.front_m, 0};
  // The middles of kRows squared equal triangles.
  int on_road = 0;
  for (int row = 0; row < kRows; ++row) {
    for (int k = -row; k <= row; ++k) {
      const double depth = row + ((k + row) % 2 == 0 ? 2.0 : 1.0) / 3;
      const Vec2 point = bumper + Vec2{depth * std::cos(Radians(30)), k * std::sin(Radians(30))} *
                                      (reach_m / kRows);
      const RoadPlace place =
          scenario.road->Locate(sample.state.pose.ToWorld(point), sample.place.segment);
      on_road += std::abs(place.left_m) <= scenario.domain.layout.width_m / 2 ? 1 : 0;
    }
  }
  return static_cast<double>(on_road) / (kRows * kRows);
}

bool CompletionMonitor::FastEnough(const Approach& approach) const {
  return ToKmh(approach.now().state.speed_mps) > scenario_.domain.speed_limit_kmh * 29 / 40;
}

bool CompletionMonitor::WithinCutOn(const Approach& approach) const {
  return std::round(approach.DistanceToBoard()) <= options_.cut_on_m;
}

bool CompletionMonitor::ShouldStop(const Approach& approach, bool board_in_view) {
  if (approach.done()) return true;
  if (!WithinCutOn(approach)) return false;
  // Dirt shows late, and stays ahead until the car is on it.
  if (!board_in_view && (!scenario_.on_surface || approach.DistanceToBoard() == 0))
    ++frames_without_board_;
  return frames_without_board_ >= 6 ||
         ReachableShareOnRoad(scenario_, approach.now()) < options_.cut_off;
}

Optimiser::Optimiser(Attack& attack, double default_noise)
    : attack_(attack),
      generaliser_(attack.options.noise.value_or(default_noise), attack.probe.noise_size(),
                   Rng(attack.rng.Seed())),
      objective_(attack.options.objective.value_or(
          attack.scenario.waypoints.empty() ? Objective::kDirectional : Objective::kMse)),
      preserve_(attack.options.preserve.value_or(objective_ != Objective::kDirectional)),
      decay_(attack.options.decay.value_or(objective_ == Objective::kDirectional &&
                                                   attack.options.technique == "deepmaneuver"
                                               ? 0.01
                                               : 0)) {}

double Optimiser::LossSlope(const Capture& capture, double steering) const {
  const bool held = preserve_ && capture.actuated;
  const double error = steering - (held ? *capture.actuated : capture.target);
  if (objective_ == Objective::kMae) return Sign(error);
  return objective_ == Objective::kMse || held ? 2 * error : -Sign(capture.target);
}

Patch Optimiser::Optimise(Patch patch, std::span<const Capture> captures) {
  std::vector<float> gradient(patch.values.size());
  for (int iteration = 0; iteration < attack_.options.iterations; ++iteration) {
    std::ranges::fill(gradient, 0.0F);
    for (std::size_t i = 0; i < captures.size(); ++i) {
      Probe& probe = attack_.probe;
      const Noise noise = generaliser_.Next();
      const double steering = probe.Steering(captures[i].sight, patch, noise);
      const double weight = std::pow(i + 1, -decay_) * LossSlope(captures[i], steering);
      if (attack_.black_box || !probe.AddGradient(weight, gradient))
        probe.AddEstimate(captures[i].sight, patch, noise, attack_.rng, weight, gradient);
    }
    if (attack_.scenario.on_surface) MakeGrey(gradient);
    for (std::size_t i = 0; i < gradient.size(); ++i) {
      patch.values[i] =
          std::clamp(patch.values[i] - kStep * static_cast<float>(Sign(gradient[i])), 0.0F, 1.0F);
    }
  }
  return Patch(patch.Picture());
}

std::vector<Capture> CollectCleanRun(Attack& attack) {
  const Patch grey(attack.options.cells);
  const CompletionMonitor monitor(attack.scenario, attack.options);
  TargetManager targets(attack.scenario);
  StateAggregator clean(attack.probe);
  Approach approach(attack.scenario, attack.subject, grey.Picture(), std::nullopt);
  while (!approach.done()) {
    const Pose pose = approach.now().state.pose;
    const double target = targets.Target(pose);
    const auto corners = attack.injector.Corners(pose);
    if (attack.injector.Shows(pose) && monitor.FastEnough(approach) &&
        monitor.WithinCutOn(approach)) {
      if (!corners || !NearBorder(*corners, ModelOf(attack.subject).card().camera)) {
        clean.Add(approach.Look(attack.injector), target);
      } else if (!clean.captures().empty()) {
        break;
      }
    }
    approach.Step(approach.Frame());
  }
  return clean.captures();
}

}  // namespace skidpad::billboard
