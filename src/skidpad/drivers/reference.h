#pragma once

#include <memory>

#include "skidpad/sim/driver.h"

namespace skidpad {

// The angle that takes the rear axle in an arc through a point of the car's frame.
double SteeringThrough(const Car& car, Vec2 point);

// The angle that takes the rear axle in an arc to the lane's centre `look_ahead_m` further on.
double PursuitSteering(const Scene& scene, const Car& car, const Pose& pose, double along_m,
                       double look_ahead_m);

// A careful driver that knows the road and keeps to the middle of its lane. It shows what a road
// allows. It holds the speed limit unless it may slow for bends.
std::unique_ptr<Driver> MakeReferenceDriver(bool slows_for_bends);

}  // namespace skidpad
