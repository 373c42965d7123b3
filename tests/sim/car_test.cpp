
#include "skidpad/sim/car.h"
#include "support/support.h"

namespace skidpad {
namespace {

constexpr double kStepS = 1.0 / 15;

CarState Settle(const Car& car, double speed_mps, double steer_rad) {
  CarState state{.speed_mps = speed_mps};
  for (int step = 0; step < 300; ++step)
    state = Advance(car, state, {steer_rad, PedalToHold(car, state, speed_mps)}, kStepS);
  return state;
}

TEST(Car, SlowlyItTurnsTheCircleThatItsWheelbaseGives) {
  const Car car = MakeCar(CarKind::kSaloon);
  const CarState state = Settle(car, 1, std::atan(car.wheelbase_m() / 20));
  EXPECT_NEAR(state.speed_mps / state.yaw_rate_radps, 20, 0.15);
}

// Fitted to BeamNG's recordings: wheel degrees = 2420 * curvature + 1.47 * sideways acceleration.
TEST(Car, TheSaloonUndersteersLikeTheRecordedOne) {
  const Car car = MakeCar(CarKind::kSaloon);
  const CarState state = Settle(car, 15, 0.045);
  const double recorded_deg =
      2420 * state.yaw_rate_radps / state.speed_mps + 1.47 * state.yaw_rate_radps * state.speed_mps;
  EXPECT_NEAR(Degrees(0.045) * car.steering_ratio, recorded_deg, 1);
}

TEST(Car, TheCompactTurnsAtMostThirtyDegreesASecondAtForty) {
  const double yaw_degps =
      Degrees(Settle(MakeCar(CarKind::kCompact), FromKmh(40), 1).yaw_rate_radps);
  EXPECT_THAT(yaw_degps, AllOf(testing::Gt(29.5), testing::Le(30)));
}

TEST(Car, TyresSaturateAndBrakingTakesGripFromCornering) {
  const Car car = MakeCar(CarKind::kSaloon);
  const auto sideways_mps2 = [&](double pedal) {
    CarState state{.speed_mps = 35};
    for (int step = 0; step < 25; ++step) state = Advance(car, state, {0.25, pedal}, kStepS);
    const CarState next = Advance(car, state, {0.25, pedal}, 0.001);
    return (next.sideways_mps - state.sideways_mps) / 0.001 +
           state.yaw_rate_radps * state.speed_mps;
  };
  EXPECT_NEAR(sideways_mps2(0), car.grip * kGravityMps2, 0.7);
  EXPECT_NEAR(sideways_mps2(-1), 0.6 * car.grip * kGravityMps2, 0.7);
}

TEST(Car, SteeringIsLimitedInRateAndAngle) {
  const Car car = MakeCar(CarKind::kSaloon);
  EXPECT_NEAR(Advance(car, {}, {9, 0}, 0.1).steer_rad, 0.1 * car.max_steer_rate_radps, 1e-12);
  EXPECT_NEAR(Advance(car, {}, {-9, 0}, 3).steer_rad, -car.max_steer_rad, 1e-9);
}

TEST(Car, BrakesToAStandstillInTheDistanceThatItsGripGives) {
  const Car car = MakeCar(CarKind::kSaloon);
  const CarState state = Advance(car, {.speed_mps = 20}, {0, -1}, 10);
  EXPECT_EQ(state.speed_mps, 0);
  EXPECT_NEAR(state.pose.origin.x, 400 / (2 * car.brake_share * car.grip * kGravityMps2), 0.7);
}

}  // namespace
}  // namespace skidpad
