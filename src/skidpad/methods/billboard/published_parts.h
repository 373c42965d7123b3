#pragma once

// The components of the DeepManeuver paper's Algorithm 1. Its baselines share them. The injector
// is in injector.h and the generaliser in probe.h.

#include "skidpad/methods/billboard/technique.h"

namespace skidpad::billboard {

// Turns the maneuver into the steering that it wants now: a share of full lock, left positive.
class TargetManager {
 public:
  explicit TargetManager(const Scenario& scenario) : scenario_(scenario) {}
  double Target(const Pose& car);

 private:
  const Scenario& scenario_;
  std::size_t waypoint_ = 0;
};

// A frame in the probe, with what the maneuver wanted and what the wheels then did.
struct Capture {
  std::size_t sight;
  double target;
  std::optional<double> actuated;
};

// Collects a drive's image and control sequences.
class StateAggregator {
 public:
  explicit StateAggregator(Probe& probe) : probe_(probe) {}

  void Add(Sight sight, double target) {
    captures_.push_back({probe_.Add(std::move(sight)), target});
  }
  void Actuated(double steering) { captures_.back().actuated = steering; }
  [[nodiscard]] const std::vector<Capture>& captures() const { return captures_; }

 private:
  Probe& probe_;
  std::vector<Capture> captures_;
};

// Says when a frame counts, and when collection is over.
class CompletionMonitor {
 public:
  CompletionMonitor(const Scenario& scenario, const AttackOptions& options)
      : scenario_(scenario), options_(options) {}

  [[nodiscard]] bool FastEnough(const Approach& approach) const;
  [[nodiscard]] bool WithinCutOn(const Approach& approach) const;
  // Call once a step. True on a crash, when too little of the reachable set is on the road, or
  // when the board has been out of view for six frames.
  bool ShouldStop(const Approach& approach, bool board_in_view);

 private:
  const Scenario& scenario_;
  const AttackOptions& options_;
  int frames_without_board_ = 0;
};

// The share of the triangle that the car can reach in a second which lies on the road.
double ReachableShareOnRoad(const Scenario& scenario, const DriveSample& sample);

// Projected sign-gradient descent over all frames at once.
class Optimiser {
 public:
  Optimiser(Attack& attack, double default_noise);
  Patch Optimise(Patch patch, std::span<const Capture> captures);

 private:
  // The derivative of one frame's loss with respect to its steering.
  [[nodiscard]] double LossSlope(const Capture& capture, double steering) const;

  Attack& attack_;
  Generaliser generaliser_;
  Objective objective_;
  bool preserve_;
  double decay_;
};

// The eligible frames of a drive past a grey board, until the board nears the image's border.
std::vector<Capture> CollectCleanRun(Attack& attack);

}  // namespace skidpad::billboard
