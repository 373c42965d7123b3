#pragma once

#include <array>
#include <span>
#include <string_view>

#include "skidpad/base/geometry.h"
#include "skidpad/road/lane.h"

namespace skidpad {

// A single-track car. Forces are per unit of mass, and lengths are from the centre of mass.
struct Car {
  Footprint body;
  double front_axle_m = 0;
  double rear_axle_m = 0;
  double max_steer_rad = 0;  // At the road wheels, like every steering angle.
  double max_steer_rate_radps = 1.5;
  double steer_lag_s = 0.06;
  double steering_ratio = 15.1;             // Steering-wheel angle over road-wheel angle.
  double grip = 0.98;                       // The front tyres' peak force over their load.
  double cornering_stiffness_per_rad = 16;  // Their force over their load, at small slip.
  double rear_advantage = 1.4;  // In grip and stiffness, so the car runs wide and does not spin.
  double power_w_per_kg = 40;
  double traction_share = 0.66;  // Of the grip, at full throttle.
  double brake_share = 0.8;
  // How far right of the body's axis the SBFT pipeline reads this car's position.
  double sbft_position_right_m = 0;

  [[nodiscard]] double wheelbase_m() const { return front_axle_m + rear_axle_m; }
};

enum class CarKind {
  kSaloon,   // The SBFT competition's.
  kCompact,  // DeepManeuver's, which turns at most 30 degrees a second at 40 km/h.
};
inline constexpr std::array<std::string_view, 2> kCarNames{"saloon", "compact"};

Car MakeCar(CarKind kind);

struct CarState {
  Pose pose;             // Of the centre of mass, which is on the body's axis.
  double speed_mps = 0;  // Along the body. The car has no reverse gear.
  double sideways_mps = 0;
  double yaw_rate_radps = 0;
  double steer_rad = 0;  // Where the wheels are, not where they were asked to be.
};

struct Controls {
  double steer_rad = 0;  // Left is positive. The car limits it.
  double pedal = 0;      // From -1, full brake, to 1, full throttle.
};

// Holds `controls` for `dt_s`. Uses only arithmetic and square roots, which every IEEE machine
// rounds alike.
[[nodiscard]] CarState Advance(const Car& car, CarState state, Controls controls, double dt_s);

// As Advance for each of up to kCarsTogether, to the last bit, and in a fraction of the time.
inline constexpr std::size_t kCarsTogether = 16;
void AdvanceTogether(const Car& car, std::span<CarState> states, std::span<const Controls> controls,
                     double dt_s);

// A cruise control: the pedal that reaches `target_mps` and holds it.
double PedalToHold(const Car& car, const CarState& state, double target_mps);

}  // namespace skidpad
