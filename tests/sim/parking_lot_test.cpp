#include "skidpad/sim/parking_lot.h"

#include <nlohmann/json.hpp>

#include "skidpad/base/json_lines.h"
#include "skidpad/drivers/parking_agent.h"
#include "skidpad/methods/parking/configuration_text.h"
#include "support/support.h"

namespace skidpad::parking {
namespace {

void ExpectObservation(const Lot& lot, const Json& recorded) {
  const Observation seen = lot.Observe();
  for (std::size_t i = 0; i < seen.car.size(); ++i) {
    EXPECT_NEAR(seen.car[i], recorded["observation"][i], 1e-9);
    EXPECT_NEAR(seen.goal[i], recorded["desired_goal"][i], 1e-9);
  }
}

TEST(ParkingLot, AgreesWithHighwayEnvAfterEveryStep) {
  if (OutsideData().empty()) GTEST_SKIP() << "needs SKIDPAD_DATA";
  int episodes = 0;
  const auto check = [&](const Json& episode, const std::string& where) {
    SCOPED_TRACE(where);
    Lot lot(ConfigurationIn(episode, where), Collisions::kHighwayEnv);
    ExpectObservation(lot, episode["first_observation"]);
    for (std::size_t step = 0; step < episode["steps"]; ++step) {
      ASSERT_EQ(lot.ending(), Ending::kUnfinished);
      const Json& action = episode["actions"][step];
      ASSERT_NEAR(lot.Step({action[0], action[1]}), episode["reward"][step], 1e-9);
      ASSERT_NEAR(lot.car().position_m.x, episode["x"][step], 1e-9);
      ASSERT_NEAR(lot.car().position_m.y, episode["y"][step], 1e-9);
      ASSERT_NEAR(lot.car().heading_rad, episode["heading"][step], 1e-9);
      ASSERT_NEAR(lot.car().speed_mps, episode["speed"][step], 1e-9);
    }
    ExpectObservation(lot, episode["last_observation"]);
    EXPECT_EQ(kEndingNames[static_cast<std::size_t>(lot.ending())],
              episode["outcome"].get<std::string>());
    ++episodes;
  };
  ReadJsonValues(OutsideData() / "parking/parking-episodes.jsonl", check);
  EXPECT_EQ(episodes, 60);
}

TEST(ParkingLot, TheRealAgentGivesEveryRecordedVerdict) {
  if (OutsideData().empty()) GTEST_SKIP() << "needs SKIDPAD_DATA";
  const Agent agent({(OutsideData() / "parking/parking-actor.safetensors").string()});
  int tests = 0;
  const auto check = [&](const Json& test, const std::string& where) {
    const Configuration configuration = ConfigurationIn(test, where);
    const Episode episode = agent.Play(configuration, Collisions::kHighwayEnv);
    EXPECT_EQ(kEndingNames[static_cast<std::size_t>(episode.ending)],
              test["outcome"].get<std::string>())
        << where;
    EXPECT_EQ(episode.steps(), test["steps"].get<int>()) << where;
    const Action first = agent.Act(Lot(configuration).Observe());
    EXPECT_NEAR(first.throttle, test["first_action"][0], 1e-5) << where;
    EXPECT_NEAR(first.steering, test["first_action"][1], 1e-5) << where;
    ++tests;
  };
  ReadJsonValues(OutsideData() / "parking/parking-agent-tests.jsonl", check);
  EXPECT_EQ(tests, 2510);
}

TEST(ParkingLot, FullLockTurnsOnTheBicycleModelsCircle) {
  const double slip_rad = std::atan(0.5);
  Lot lot({});
  lot.Step({1, 0});
  const Motion before = lot.car();
  for (int step = 0; step < 40; ++step) lot.Step({0, 3});
  const double radius_m = 2.5 / std::sin(slip_rad);
  const Vec2 centre = before.position_m + LeftOf(Direction(slip_rad)) * radius_m;
  EXPECT_NEAR(lot.car().heading_rad, 8 / radius_m, 1e-9);
  EXPECT_NEAR(Distance(lot.car().position_m, centre), radius_m, 0.05);
}

TEST(ParkingLot, ARowOfSpotsRunsFromWestToEast) {
  EXPECT_EQ(SpotPose(0, 10).origin, (Vec2{-22, 14}));
  EXPECT_EQ(SpotPose(19, 10).origin, (Vec2{14, -14}));
  EXPECT_EQ(SpotPose(3, 3).origin, (Vec2{-6, -14}));
}

TEST(ParkingLot, StandingStillTimesOut) {
  const Episode episode = PlayActions({}, std::vector<Action>(200), Collisions::kHighwayEnv);
  EXPECT_EQ(episode.ending, Ending::kTimeout);
  EXPECT_EQ(episode.steps(), 100);
}

TEST(ParkingLot, OnlyExactCollisionsSeeTwoCornersMeet) {
  // It creeps north and stops with its front corner 5 cm inside the car in spot 5.
  const Configuration corner{.heading_turns = 0.25, .parked = {5}, .start_m = {-0.05, 4.05}};
  std::vector<Action> actions(26);
  actions.front().throttle = 1;
  actions.back().throttle = -1;
  const Episode missed = PlayActions(corner, actions, Collisions::kHighwayEnv);
  EXPECT_EQ(missed.ending, Ending::kUnfinished);
  EXPECT_NEAR(GapBetween({missed.path.back().position_m, {0, 1}}, SpotPose(5, 10)), -0.05, 1e-9);
  EXPECT_EQ(PlayActions(corner, actions, Collisions::kExact).hit, 5);
}

TEST(ParkingLot, RandomLotsFollowIndagosDraw) {
  Rng rng(1);
  double cars = 0;
  for (int i = 0; i < 20'000; ++i) {
    const Configuration drawn = RandomConfiguration(rng);
    ASSERT_TRUE(drawn.IsValid());
    ASSERT_LT(drawn.goal, 19);
    cars += static_cast<double>(drawn.parked.size());
  }
  EXPECT_NEAR(cars / 20'000, 19.0 / 3, 0.1);
}

TEST(BundledAgent, ParksInAtLeast95PercentOfRandomLots) {
  const Agent agent({std::string(kBundledAgent)});
  Rng rng(7);
  int failures = 0;
  for (int i = 0; i < 2000; ++i)
    failures += agent.Play(RandomConfiguration(rng), Collisions::kHighwayEnv).failed() ? 1 : 0;
  EXPECT_LE(failures, 100);
}

}  // namespace
}  // namespace skidpad::parking
