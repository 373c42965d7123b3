
#include "skidpad/sim/drive.h"
#include "skidpad/drivers/planner.h"
#include "skidpad/drivers/reference.h"
#include "support/support.h"

namespace skidpad {
namespace {

class FixedDriver final : public Driver {
 public:
  explicit FixedDriver(Controls controls) : controls_(controls) {}
  void Start(const Task& /*task*/) override {}
  Controls Act(const Observation& /*observation*/) override { return controls_; }

 private:
  Controls controls_;
};

Drive DriveWith(Driver&& driver, const Scene& scene, const DriveSettings& settings = {}) {
  return RunDrive(scene, settings, driver);
}

Drive Carefully(const Scene& scene, const DriveSettings& settings = {}) {
  return DriveWith(std::move(*MakeReferenceDriver(false)), scene, settings);
}

TEST(Drive, FailsAtTheFirstSampleBeyondTheTolerance) {
  const Drive drive =
      DriveWith(FixedDriver({0.01, 0.1}), SceneOf(StraightPoints(150)), {.oob_tolerance = 0.3});
  EXPECT_EQ(drive.end, kLeftLane);
  EXPECT_GT(drive.samples.back().oob_share, 0.3);
  EXPECT_LE(drive.samples.end()[-2].oob_share, 0.3);
  EXPECT_LT(drive.MinMarginM(), 0);
}

TEST(Drive, StartsWhollyInsideTheLaneButUnderSbftWithTheRecordedOverhang) {
  EXPECT_EQ(Carefully(SceneOf(StraightPoints(100))).MaxOobShare(), 0);
  EXPECT_NEAR(Carefully(SceneOf(StraightPoints(100), Rules::kSbft)).samples[0].oob_share, 0.026,
              0.0005);
}

TEST(Drive, ALoopThatEndsBesideItsStartIsDrivenInFull) {
  const std::vector<Vec2> loop = BendPoints(0, 30, 359);
  EXPECT_EQ(Carefully(SceneOf(loop, Rules::kSbft)).samples.size(), 1);
  const Drive drive = Carefully(SceneOf(loop));
  EXPECT_EQ(drive.end, kFinished);
  EXPECT_GT(drive.samples.back().place.along_m, 180);
}

TEST(Drive, AlwaysEnds) {
  for (const Rules rules : {Rules::kDefault, Rules::kSbft}) {
    const Scene scene = SceneOf(StraightPoints(60), rules);
    const Drive parked = DriveWith(FixedDriver({0, 0}), scene);
    EXPECT_EQ(parked.end, "stalled");
    EXPECT_NEAR(parked.samples.back().time_s, 10, 0.1);
    EXPECT_EQ(DriveWith(FixedDriver({0.5, 0.1}), scene, {.oob_tolerance = 1}).end, "timed-out");
  }
}

TEST(Drive, NanFromTheDriverIsAnErrorAndNoFailure) {
  EXPECT_THAT(InputErrorOf([] { DriveWith(FixedDriver({NAN, 0}), SceneOf(StraightPoints(60))); }),
              HasSubstr("NaN"));
}

TEST(Drive, JitterFollowsTheSeedAndStaysSmall) {
  Scene scene = SceneOf(StraightPoints(100));
  const Drive first = Carefully(scene, {.jitter = 1});
  EXPECT_EQ(first.TraceHash(), Carefully(scene, {.jitter = 1}).TraceHash());
  scene.conditions.seed = 1;
  const Drive second = Carefully(scene, {.jitter = 1});
  EXPECT_NE(first.samples[0].place.left_m, second.samples[0].place.left_m);
  EXPECT_NE(first.samples.back().state.speed_mps, second.samples.back().state.speed_mps);
  EXPECT_NEAR(second.samples[0].place.left_m, -2, 0.15);
  EXPECT_NEAR(ToKmh(second.samples.back().state.speed_mps), 29.55, 0.46);
}

// Stored cases replay only while this holds. A deliberate change needs a way to replay old ones.
TEST(Drive, ThePlannersTrajectoryIsPinned) {
  const Scene scene = SceneOf({{10, 10}, {60, 20}, {90, 60}, {70, 110}, {110, 150}});
  const auto hash_of = [&](const std::string& name) {
    return DriveWith(std::move(*MakePlanner(PlannerNamed(name))), scene, {.speed_limit_mps = 20})
        .TraceHash();
  };
  EXPECT_EQ(hash_of("planner-1"), 15460040465536466590U);
  EXPECT_EQ(hash_of("planner"), 8246751708903146864U);
}

TEST(Planner, KeepsToTheLimitAndSlowsForABendByItsRisk) {
  const Scene scene = SceneOf(BendPoints(250, 40, 180));
  const Drive drive =
      DriveWith(std::move(*MakePlanner()), scene, {.speed_limit_mps = FromKmh(70), .risk = 0.7});
  const double top_mps = std::ranges::max(drive.samples, {}, [](const DriveSample& sample) {
                           return sample.state.speed_mps;
                         }).state.speed_mps;
  EXPECT_EQ(drive.end, kFinished);
  EXPECT_THAT(ToKmh(top_mps), AllOf(testing::Gt(65), testing::Le(70)));
  const PlannerTuning& tuning = BundledPlannerTuning();
  const double cornering_mps2 =
      tuning.cornering_share * std::pow(0.7, tuning.grip_risk_exponent) * kGravityMps2;
  const auto midway = std::ranges::find_if(
      drive.samples, [](const DriveSample& sample) { return sample.place.along_m > 310; });
  EXPECT_NEAR(midway->state.speed_mps, std::sqrt(cornering_mps2 * 42), 1.5);
}

TEST(Planner, RunsWideAtHighRisk) {
  const Scene scene = SceneOf(BendPoints(150, 18, 150));
  const Drive drive =
      DriveWith(std::move(*MakePlanner()), scene, {.speed_limit_mps = FromKmh(120), .risk = 1.5});
  EXPECT_EQ(drive.end, kLeftLane);
  EXPECT_LT(drive.samples.back().place.left_m, -2);
  EXPECT_EQ(
      DriveWith(std::move(*MakePlanner()), scene, {.speed_limit_mps = FromKmh(120), .risk = 0.7})
          .end,
      kFinished);
}

TEST(Planner, UnderTheCompetitionsSettingsFailsOnlyByCuttingInside) {
  Rng rng(1);
  int failures = 0;
  int to_left = 0;
  for (int i = 0; i < 200; ++i) {
    const Scene scene = SceneOf(RandomRoad({}, rng).points());
    const Drive drive =
        DriveWith(std::move(*MakePlanner()), scene,
                  {.speed_limit_mps = FromKmh(70), .risk = 0.7, .oob_tolerance = 0.85});
    if (drive.end == kFinished) continue;
    ++failures;
    const RoadPlace& place = drive.samples.back().place;
    EXPECT_GT((place.left_m + 2) * scene.road->CurvatureAt(place.along_m, 5), 0);
    to_left += place.left_m > -2 ? 1 : 0;
  }
  EXPECT_THAT(failures, AllOf(testing::Gt(4), testing::Lt(60)));
  EXPECT_GE(5 * std::min(to_left, failures - to_left), failures);
}

TEST(Planner, FailsLessWithMoreCare) {
  const auto failures_at = [](double risk) {
    int failures = 0;
    Rng rng(2);
    for (int i = 0; i < 60; ++i) {
      const Drive drive =
          DriveWith(std::move(*MakePlanner()), SceneOf(RandomRoad({}, rng).points()),
                    {.speed_limit_mps = FromKmh(70), .risk = risk, .oob_tolerance = 0.5});
      failures += drive.end == kFinished ? 0 : 1;
    }
    return failures;
  };
  EXPECT_LT(failures_at(0.2), failures_at(0.45));
  EXPECT_LT(failures_at(0.45), failures_at(0.7));
}

TEST(Reference, KeepsWhollyInsideAnyValidLaneAtThirty) {
  Rng rng(1);
  for (int i = 0; i < 100; ++i)
    EXPECT_GT(Carefully(SceneOf(RandomRoad({}, rng).points())).MinMarginM(), 0.3);
}

}  // namespace
}  // namespace skidpad
