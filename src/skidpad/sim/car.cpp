#include "skidpad/sim/car.h"

#include <algorithm>

#include "skidpad/base/vectorised.h"

namespace skidpad {
namespace {

constexpr double kMaxStepS = 0.025;
// Slip is measured against at least this speed. That keeps the tyres stable at a standstill.
constexpr double kMinSlipSpeedMps = 4;

double DragMps2(double speed_mps) { return 0.1 + 0.00025 * speed_mps * speed_mps; }

double FullThrottleMps2(const Car& car, double speed_mps) {
  return std::min(car.traction_share * car.grip * kGravityMps2,
                  car.power_w_per_kg / std::max(speed_mps, 1.0));
}

// A unit vector at a small angle. The error in the angle is below 0.0001 rad up to 0.7 rad.
Vec2 SmallTurn(double angle_rad) {
  const double half = angle_rad / 2;
  const double tangent = half * (1 + half * half * (1.0 / 3 + half * half * 2 / 15));
  return Vec2{1 - tangent * tangent, 2 * tangent} / (1 + tangent * tangent);
}

// Sideways force over load: linear in slip at first, then saturating at `grip`.
double TyreForce(Vec2 wheel_velocity_mps, double stiffness, double grip) {
  const double demand = -stiffness * wheel_velocity_mps.y;
  const double supply = grip * std::max(std::abs(wheel_velocity_mps.x), kMinSlipSpeedMps);
  return grip * demand / std::sqrt(demand * demand + supply * supply);
}

void Integrate(const Car& car, Controls controls, double dt_s, CarState& state) {
  const double max_turn_rad = car.max_steer_rate_radps * dt_s;
  state.steer_rad +=
      std::clamp((controls.steer_rad - state.steer_rad) * dt_s / (car.steer_lag_s + dt_s / 2),
                 -max_turn_rad, max_turn_rad);
  const Vec2 wheel = SmallTurn(state.steer_rad);

  const double peak_mps2 = car.grip * kGravityMps2;
  const double push_mps2 =
      controls.pedal *
      (controls.pedal > 0 ? FullThrottleMps2(car, state.speed_mps) : car.brake_share * peak_mps2);
  // The friction circle: grip that drives or brakes is not there for cornering.
  const double used = push_mps2 / peak_mps2;
  const double grip = car.grip * std::sqrt(1 - used * used);

  const Vec2 at_front{state.speed_mps,
                      state.sideways_mps + state.yaw_rate_radps * car.front_axle_m};
  const Vec2 at_rear{state.speed_mps, state.sideways_mps - state.yaw_rate_radps * car.rear_axle_m};
  const double front = kGravityMps2 * TyreForce({Dot(wheel, at_front), Cross(wheel, at_front)},
                                                car.cornering_stiffness_per_rad, grip);
  const double rear =
      kGravityMps2 * car.rear_advantage * TyreForce(at_rear, car.cornering_stiffness_per_rad, grip);
  const double front_load = car.rear_axle_m / car.wheelbase_m();

  const double forward_mps2 = push_mps2 - DragMps2(state.speed_mps) - front_load * front * wheel.y;
  const double left_mps2 = front_load * front * wheel.x + (1 - front_load) * rear;
  // The yaw inertia is the mass times both axle distances, as in most road cars.
  const double yaw_radps2 = (front * wheel.x - rear) / car.wheelbase_m();

  const Vec2 velocity{state.speed_mps, state.sideways_mps};
  const Vec2 turn = SmallTurn(state.yaw_rate_radps * dt_s);
  state.speed_mps =
      std::max(0.0, velocity.x + (forward_mps2 + state.yaw_rate_radps * velocity.y) * dt_s);
  state.sideways_mps += (left_mps2 - state.yaw_rate_radps * velocity.x) * dt_s;
  state.yaw_rate_radps += yaw_radps2 * dt_s;

  const Vec2 before = Rotate(velocity, state.pose.forward);
  state.pose.forward = Rotate(state.pose.forward, turn);
  const Vec2 after = Rotate({state.speed_mps, state.sideways_mps}, state.pose.forward);
  state.pose.origin = state.pose.origin + (before + after) * (dt_s / 2);
}

Controls WithinLimits(const Car& car, Controls controls) {
  return {std::clamp(controls.steer_rad, -car.max_steer_rad, car.max_steer_rad),
          std::clamp(controls.pedal, -1.0, 1.0)};
}

int StepsIn(double dt_s) { return static_cast<int>(std::ceil(dt_s / kMaxStepS)); }

// Each quantity of several cars side by side, so that one vector holds it.
struct Fleet {
  using Values = std::array<double, kCarsTogether>;
  Values x, y, forward_x, forward_y, speed, sideways, yaw_rate, steer, wanted_steer, pedal;

  [[nodiscard]] CarState At(std::size_t i) const {
    return {
        {{x[i], y[i]}, {forward_x[i], forward_y[i]}}, speed[i], sideways[i], yaw_rate[i], steer[i]};
  }
  void Set(std::size_t i, const CarState& state) {
    x[i] = state.pose.origin.x;
    y[i] = state.pose.origin.y;
    forward_x[i] = state.pose.forward.x;
    forward_y[i] = state.pose.forward.y;
    speed[i] = state.speed_mps;
    sideways[i] = state.sideways_mps;
    yaw_rate[i] = state.yaw_rate_radps;
    steer[i] = state.steer_rad;
  }
};

}  // namespace

Car MakeCar(CarKind kind) {
  if (kind == CarKind::kCompact) {
    return {.body = {1.85, 1.85, 0.95, 0.95},
            .front_axle_m = 1.15,
            .rear_axle_m = 1.25,
            .max_steer_rad = 0.1295,
            .max_steer_rate_radps = 0.6};
  }
  return {.body = {2.065, 2.620, 1.0195, 1.0195},
          .front_axle_m = 1.3,
          .rear_axle_m = 1.5,
          .max_steer_rad = 0.59,
          .sbft_position_right_m = 0.3235};
}

CarState Advance(const Car& car, CarState state, Controls controls, double dt_s) {
  controls = WithinLimits(car, controls);
  const int steps = StepsIn(dt_s);
  for (int step = 0; step < steps; ++step) Integrate(car, controls, dt_s / steps, state);
  state.pose.forward = Unit(state.pose.forward);
  return state;
}

void AdvanceTogether(const Car& car, std::span<CarState> states, std::span<const Controls> controls,
                     double dt_s) {
  Vectorised([car, states, controls, dt_s] {
    const Car own = car;
    Fleet fleet;
    for (std::size_t i = 0; i < kCarsTogether; ++i) {
      fleet.Set(i, i < states.size() ? states[i] : CarState());
      const Controls held = i < states.size() ? WithinLimits(own, controls[i]) : Controls();
      fleet.wanted_steer[i] = held.steer_rad;
      fleet.pedal[i] = held.pedal;
    }
    const int steps = StepsIn(dt_s);
    const double step_s = dt_s / steps;
    for (int step = 0; step < steps; ++step) {
      for (std::size_t i = 0; i < kCarsTogether; ++i) {
        CarState state = fleet.At(i);
        Integrate(own, {fleet.wanted_steer[i], fleet.pedal[i]}, step_s, state);
        fleet.Set(i, state);
      }
    }
    for (std::size_t i = 0; i < states.size(); ++i) {
      states[i] = fleet.At(i);
      states[i].pose.forward = Unit(states[i].pose.forward);
    }
  });
}

double PedalToHold(const Car& car, const CarState& state, double target_mps) {
  constexpr double kResponseS = 0.5;
  constexpr double kComfortMps2 = 4;
  const double wanted_mps2 =
      std::clamp((target_mps - state.speed_mps) / kResponseS, -kComfortMps2, kComfortMps2) +
      DragMps2(state.speed_mps);
  return wanted_mps2 / (wanted_mps2 > 0 ? FullThrottleMps2(car, state.speed_mps)
                                        : car.brake_share * car.grip * kGravityMps2);
}

}  // namespace skidpad
