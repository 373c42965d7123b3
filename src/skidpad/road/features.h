#pragma once

#include <span>

#include "skidpad/road/road.h"

namespace skidpad {

// The SBFT competition's four features of a test.
struct Features {
  double direction_coverage = 0;  // DIR_COV: the share of compass sectors that the road points in.
  double max_curvature = 0;       // MAX_CURV, in 1/m.
  double steering_std_deg = 0;    // STD_SA, of the steering wheel.
  double mean_lane_position_m = 0;  // MEAN_LP: distance inside the lane's edge.
};

// What the behavioural features need from each moment of a drive.
struct FeatureSample {
  Vec2 position;
  double along_m = 0;
  double steering_wheel_deg = 0;
  double lane_position_m = 0;
};

double DirectionCoverage(std::span<const Vec2> nodes, Rules rules);
// Of the circles through each node and the second and fourth after it.
double MaxCurvature(std::span<const Vec2> nodes, Rules rules);

Features WholeDriveFeatures(const Road& road, std::span<const FeatureSample> samples);

// The 60 m of road around a sample.
std::vector<Vec2> StretchAround(const Road& road, const FeatureSample& sample);

// The features of the 60 m of road around the last sample, and of the drive up to it.
Features FeaturesAroundEnd(const Road& road, std::span<const FeatureSample> samples);

}  // namespace skidpad
