// The installed C++ interface.
#include <gmock/gmock.h>
#include <unistd.h>

#include <cmath>
#include <fstream>

#include "skidpad/skidpad.h"

namespace skidpad::v1 {
namespace {

Driver Pursuit(std::size_t look_ahead_m) {
  const auto steer = [=](const Observation& seen) {
    const auto [x_m, y_m] = seen.lane[look_ahead_m];
    return std::atan2(2 * seen.wheelbase_m * y_m, x_m * x_m + y_m * y_m);
  };
  return {"pursuit", std::to_string(look_ahead_m), {}, [=] { return steer; }};
}

TEST(Library, DoesEveryJobOnASteeringFunction) {
  const auto folder =
      std::filesystem::path(testing::TempDir()) / ("skidpad-" + std::to_string(getpid()));
  EXPECT_TRUE(Doctor(Pursuit(6), {.out = folder / "doctor"}).ok);
  ASSERT_TRUE(v1::Test(Pursuit(6), {.budget = "100", .out = folder / "baseline"}).passed);
  const Summary gate = Regress(folder / "baseline", Pursuit(25), {.out = folder / "gate"});
  EXPECT_FALSE(gate.passed || gate.inconclusive);
  ASSERT_FALSE(gate.cases.empty());
  EXPECT_THAT(Shrink(gate.cases[0], Pursuit(25), folder / "small.json"),
              testing::HasSubstr("bend of"));
  const auto roads = folder / "bend.json";
  std::ofstream(roads) << "[[20, 20], [60, 20], [90, 50], [90, 110]]";
  EXPECT_EQ(Drive(roads, "planner").at(0).verdict, "PASS");
  EXPECT_EQ(Drive(roads, Pursuit(50)).at(0).reason, "left-lane");
  EXPECT_THROW(std::ignore = Drive(roads, "planner", {.domain = "fog = 2"}), std::invalid_argument);
  std::filesystem::remove_all(folder);
}

}  // namespace
}  // namespace skidpad::v1
