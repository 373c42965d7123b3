#pragma once

// The two ways in which a fit judges a card: on still frames, and by driving.

#include <atomic>

#include "skidpad/drivers/camera_model.h"
#include "skidpad/drivers/domain.h"

namespace skidpad {

// The tightest bend that a fit asks of a model: 40 m, or more where the speed would ask too much of
// the tyres. Tighter ones are for a test to try.
double TightestRadiusM(const Domain& domain);

struct Agreement {
  double score = 0;  // From 0 to 1: the share of its steering that a careful driver's explains.
  double gain = 1;   // Times this, its steering is the size of the careful driver's.
};

struct RoadTrial {
  bool kept = false;
  double progress = 0;        // The share of the road that was driven.
  double worst_offset_m = 0;  // From the lane's centre.
};

// Counts the frames that it has shown. Threads can share it.
class Trials {
 public:
  // On frames from poses beside and askew to the lane, in bends of either hand.
  Agreement Compare(const CameraModel& model, const Domain& domain, int frames);
  // A short road with a bend each way, near the limit.
  RoadTrial DriveBends(const CameraModel& model, const Domain& domain, Rng rng, double first_turn);
  // A random road of the kind that a test drives, with no bend tighter than the limit.
  RoadTrial DriveAnyRoad(const CameraModel& model, const Domain& domain, Rng rng);

  [[nodiscard]] double frames() const { return static_cast<double>(frames_); }

 private:
  RoadTrial DriveOn(const CameraModel& model, const Domain& domain, Road road, Rng& rng);

  std::atomic<std::size_t> frames_ = 0;
};

}  // namespace skidpad
