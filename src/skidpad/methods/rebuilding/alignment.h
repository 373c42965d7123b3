#pragma once

// How well a camera and a motion over flat ground explain the change between two frames. Roads have
// few corners to follow, but lines and grain all over, so every pixel of the ground is compared.

#include <Eigen/Core>

#include "skidpad/methods/rebuilding/pyramid.h"
#include "skidpad/sim/camera.h"

namespace skidpad::rebuilding {

// The focal length is in heights of the frame. The lever is from the rear axle to the camera.
// The tilt is the camera's roll over the road, which would otherwise pass for another focal length.
enum RigKey : std::uint8_t { kLogFocal, kPitch, kLogHeight, kYaw, kTilt, kLever };
inline constexpr int kRigKeys = 6;
using Rig = Eigen::Matrix<double, kRigKeys, 1>;

// Of the rear axle. The last three are what a car on flat ground would not do.
enum MotionKey : std::uint8_t { kStep, kTurn, kSlip, kNod, kRoll };
inline constexpr int kMotionKeys = 5;
using Motion = Eigen::Matrix<double, kMotionKeys, 1>;

// From a place (right, down, 1) to a ray (ahead, left, up) of the car.
Eigen::Matrix3d RaysOf(const Rig& rig);

// The camera's place in the later frame, as seen from its place in the earlier one.
Pose CameraMove(const Rig& rig, const Motion& motion);

// From places in the earlier frame to those in the later one.
Eigen::Matrix3d GroundWarp(const Rig& rig, const Motion& motion);

inline double HorizonOf(const Rig& rig) { return std::exp(rig[kLogFocal]) * std::tan(rig[kPitch]); }

struct FramePair {
  const Pyramid& earlier;
  const Pyramid& later;
  double bonnet;  // Places further down are not looked at.

  // From 0 to 1, over the whole frame: the ground by its warp, and the rest as if far away.
  [[nodiscard]] double Misfit(const Rig& rig, const Motion& motion, int level) const;

  [[nodiscard]] bool AreAlike() const { return Misfit(Rig::Zero(), Motion::Zero(), 1) < 0.003; }

  // Gauss and Newton's equations for the rig's keys and then the motion's.
  struct Equations {
    Eigen::Matrix<double, kRigKeys + kMotionKeys, kRigKeys + kMotionKeys> curvature;
    Eigen::Matrix<double, kRigKeys + kMotionKeys, 1> slope;
  };
  // With what is usual of a car, and a step near the expected one.
  [[nodiscard]] Equations Linearise(const Rig& rig, const Motion& motion, int level,
                                    double expected_step_m) const;
};

}  // namespace skidpad::rebuilding
