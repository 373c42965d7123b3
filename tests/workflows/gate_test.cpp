#include <numeric>

#include "skidpad/methods/roads/road_runner.h"
#include "skidpad/road/arcs.h"
#include "skidpad/run/shrink.h"
#include "skidpad/sim/lane_path.h"
#include "skidpad/workflows/regress.h"
#include "skidpad/workflows/search.h"
#include "support/support.h"

namespace skidpad {
namespace {

// Fails one way with parts 3 and 11, and another way with part 3 alone.
class TwoCulprits final : public CaseRunner {
 public:
  [[nodiscard]] Outcome Run(const Case& test) const override {
    const auto has = [&](int part) {
      return std::ranges::count(test.spec.get<std::vector<int>>(), part) > 0;
    };
    if (!has(3)) return {};
    return {Verdict::kFail, has(11) ? "both" : "one"};
  }
  [[nodiscard]] std::vector<FeatureMap> FeatureMaps() const override { return {}; }
  [[nodiscard]] Description Describe(const Case& /*test*/, const Outcome& outcome) const override {
    return {outcome.reason};
  }
  [[nodiscard]] Exhibit Show(const Case& /*test*/, const Outcome& /*recorded*/) const override {
    return {};
  }
  [[nodiscard]] Shrinkage Simplify(Shrinker& shrinker) const override {
    shrinker.DropParts(shrinker.test().spec.get<std::vector<int>>(),
                       [](std::span<const int> parts) {
                         return Case{.spec = std::vector(parts.begin(), parts.end())};
                       });
    return {};
  }
};

TEST(Shrink, KeepsJustThePartsOfTheSameFailure) {
  std::vector<int> parts(100);
  std::iota(parts.begin(), parts.end(), 0);
  const TwoCulprits runner;
  const CaseFile failing{{.spec = parts}, runner.Run({.spec = parts})};
  const CaseFile shrunk = Shrink(runner, failing);
  EXPECT_THAT(shrunk.test.spec.get<std::vector<int>>(), ElementsAre(3, 11));
  EXPECT_LT(shrunk.shrinkage->runs, 30);
  EXPECT_EQ(Shrink(runner, failing, [] { return true; }).test, failing.test);
}

TEST(Arcs, JoinSmoothlyAndFindTheRadiusOfABend) {
  const Road road(BendPoints(40, -25, 150));
  const std::vector<Arc> arcs = ArcsOf(road);
  Pose end = arcs[0].start;
  double along_m = 0;
  for (const Arc& arc : arcs) {
    EXPECT_LT(Distance(arc.start.origin, end.origin), 1e-6);
    EXPECT_LT(Distance(arc.start.forward, end.forward), 1e-6);
    if (along_m > 60 && along_m < 90) {
      EXPECT_NEAR(arc.curvature, -1 / 25.0, 0.003);
    }
    end = arc.PoseAt(arc.length_m);
    along_m += arc.length_m;
  }
  EXPECT_LT(Distance(end.origin, road.nodes().back()), 1e-6);
  EXPECT_NEAR(along_m, road.length_m(), 0.05);
}

TEST(LanePath, FollowsTheDriveThatItWasStoredFrom) {
  const Subject planner = LoadSubject({"planner"});
  const RoadDrive driven = DriveRoad({{BendPoints(40, 20, 120)}, planner.DomainWith({})}, planner);
  const std::vector<Vec2> path =
      LanePathIn({{"path", ToJson(LanePathOf(driven.drive))}}).PointsOn(*driven.scene.road);
  for (const DriveSample& sample : driven.drive.samples) {
    const Vec2 position = sample.state.pose.origin;
    EXPECT_LT(Distance(position, NearestOnPolyline(path, position)), 0.2);
  }
}

TEST(Regress, FindsWhatATestFoundAndShrank) {
  const ScratchFolder scratch;
  const Subject planner = LoadSubject({"planner"});
  const RunSummary found =
      TestSubject(planner, {.speed_limit_kmh = 70, .risk = 1.5},
                  {.budget = Budget{Budget::Unit::kSimulations, 40}, .run = {scratch / "run"}});
  ASSERT_GT(found.total.failures, 0);
  for (const auto& failure : found.distinct) EXPECT_TRUE(std::filesystem::exists(failure.shrunk));
  const Regression again =
      Regress({.baseline = scratch / "run", .passes = 5, .run = {scratch / "again"}});
  EXPECT_NE(again.judgement.ruling, Ruling::kFail);
  EXPECT_EQ(again.Count(Shift::kStillFailing), found.total.failures);
  EXPECT_EQ(again.Count(Shift::kStillPassing), 5);
}

}  // namespace
}  // namespace skidpad
