#include "skidpad/drivers/reference.h"

#include <algorithm>

#include "skidpad/drivers/speed_plan.h"

namespace skidpad {
namespace {

class ReferenceDriver final : public Driver {
 public:
  explicit ReferenceDriver(bool slows_for_bends) : slows_for_bends_(slows_for_bends) {}

  void Start(const Task& task) override {
    task_ = &task;
    const double cornering_mps2 = slows_for_bends_ ? 0.4 * kGravityMps2 : 1e9;
    speeds_ =
        SpeedPlan(*task.scene.road, {task.speed_limit_mps, cornering_mps2, 0.2 * kGravityMps2}, 3);
  }

  Controls Act(const Observation& observation) override {
    const CarState& state = observation.state;
    const Car& car = task_->car;
    const double along_m = observation.place.along_m;
    const double look_ahead_m = 2.5 + 0.35 * state.speed_mps;
    // Tyres slip at speed: the car needs more lock, and points inside the way that it moves.
    const double slip_per_curvature =
        state.speed_mps * state.speed_mps / (car.cornering_stiffness_per_rad * kGravityMps2);
    const double slip_rad = slip_per_curvature * task_->scene.road->CurvatureAt(
                                                     along_m + look_ahead_m / 2, look_ahead_m / 2);
    const Pose moving{state.pose.origin,
                      Unit(Rotate(state.pose.forward, {1, -slip_rad / car.rear_advantage}))};
    return {
        PursuitSteering(task_->scene, car, moving, along_m, look_ahead_m) +
            slip_rad * (1 - 1 / car.rear_advantage),
        PedalToHold(car, state, std::min(speeds_.At(along_m), speeds_.At(along_m + look_ahead_m)))};
  }

 private:
  bool slows_for_bends_;
  const Task* task_ = nullptr;
  SpeedPlan speeds_;
};

}  // namespace

double SteeringThrough(const Car& car, Vec2 point) {
  const Vec2 from_rear_axle = point + Vec2{car.rear_axle_m, 0};
  return std::atan2(2 * car.wheelbase_m() * from_rear_axle.y, Dot(from_rear_axle, from_rear_axle));
}

double PursuitSteering(const Scene& scene, const Car& car, const Pose& pose, double along_m,
                       double look_ahead_m) {
  const Vec2 ahead =
      scene.road
          ->PoseAt(along_m - car.rear_axle_m + look_ahead_m, scene.layout.lane_centre_left_m())
          .origin;
  return SteeringThrough(car, pose.ToLocal(ahead));
}

std::unique_ptr<Driver> MakeReferenceDriver(bool slows_for_bends) {
  return std::make_unique<ReferenceDriver>(slows_for_bends);
}

}  // namespace skidpad
