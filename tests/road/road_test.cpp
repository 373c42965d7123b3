
#include "skidpad/road/features.h"
#include "skidpad/road/overlap.h"
#include "skidpad/road/run_out.h"
#include "skidpad/road/spline.h"
#include "support/support.h"

namespace skidpad {
namespace {

constexpr Footprint kBody{2, 2.5, 1, 1};

TEST(Spline, FollowsACircleThroughItsPoints) {
  const Road road(BendPoints(0, 30, 200));
  for (const Vec2 node : road.nodes()) EXPECT_NEAR(Distance(node, {20, 130}), 30, 0.003);
  EXPECT_NEAR(MaxCurvature(road.nodes(), Rules::kDefault), 1.0 / 30, 0.001);
  EXPECT_NEAR(road.CurvatureAt(50, 5), 1.0 / 30, 2e-4);
}

TEST(Spline, OnlyTheSbftRulesRunPastTheLastPoint) {
  EXPECT_EQ(Road(StraightPoints(21), Rules::kSbft).nodes().back(), (Vec2{42, 100}));
  EXPECT_EQ(Road(StraightPoints(21)).nodes().back(), (Vec2{41, 100}));
}

TEST(Road, PointsThatMakeNoCurveAreNamed) {
  EXPECT_THAT(InputErrorOf([] { Road({{1, 2}}); }), HasSubstr("at least 2 points"));
  EXPECT_THAT(InputErrorOf([] { Road({{0, 0}, {1, 2}, {1, 2}}); }),
              HasSubstr("Points 2 and 3 are both (1, 2)"));
  EXPECT_THAT(InputErrorOf([] { Road({{0, 0}, {NAN, 2}}); }), HasSubstr("Point 2"));
  EXPECT_THAT(InputErrorOf([] { Road({{0, 0}, {9e6, 0}}); }), HasSubstr("the limit is 100000 m"));
}

TEST(Validity, EachRuleHasTheCompetitionsMessage) {
  EXPECT_EQ(BrokenRule(Road(BendPoints(20, 15.8, 90)), {}), "");
  EXPECT_EQ(BrokenRule(Road(StraightPoints(185)), {}), "Not entirely inside the map boundaries");
  EXPECT_EQ(BrokenRule(Road(BendPoints(60, 20, 350)), {}), "The road is self-intersecting");
  EXPECT_EQ(BrokenRule(Road(StraightPoints(20)), {}), "The road is not long enough.");
  EXPECT_EQ(BrokenRule(Road(BendPoints(20, 13, 90)), {}), "The road is too sharp");
}

TEST(Validity, TheDefaultRulesDropTheCompetitionsQuirks) {
  const std::vector<Vec2> off_the_map{{300, 300}, {400, 300}};
  EXPECT_EQ(BrokenRule(Road(off_the_map, Rules::kSbft), {}), "");
  EXPECT_NE(BrokenRule(Road(off_the_map), {}), "");

  std::vector<Vec2> dense;
  for (int i = 0; i <= 500; ++i) dense.push_back({20 + i * 0.2, 100});
  EXPECT_EQ(BrokenRule(Road(dense, Rules::kSbft), {}),
            "The road definition contains too many points");
  EXPECT_EQ(BrokenRule(Road(dense), {}), "");

  const Road circle(BendPoints(0, 40, 365));
  EXPECT_EQ(DirectionCoverage(circle.nodes(), Rules::kSbft), 0.5);
  EXPECT_EQ(DirectionCoverage(circle.nodes(), Rules::kDefault), 1);
}

TEST(Validity, ARoadOfFiftyKilometresAndAHundredThousandPointsIsChecked) {
  std::vector<Vec2> points;
  for (int i = 0; i <= 100'000; ++i)
    points.push_back({50 + i * 0.5, 100 + 20 * std::sin(i * 0.01)});
  EXPECT_EQ(BrokenRule(Road(points), {60'000}), "");
}

bool OutlineCrossesItself(const Road& road) {
  std::vector<Vec2> outline;
  for (std::size_t i = 0; i < road.nodes().size(); ++i) outline.push_back(road.Beside(i, -4));
  for (std::size_t i = road.nodes().size(); i-- > 0;) outline.push_back(road.Beside(i, 4));
  for (std::size_t i = 0; i < outline.size(); ++i) {
    for (std::size_t j = i + 2; j < outline.size() - (i == 0 ? 1 : 0); ++j) {
      if (SegmentsTouch(outline[i], outline[i + 1], outline[j], outline[(j + 1) % outline.size()]))
        return true;
    }
  }
  return false;
}

TEST(OverlapsItself, AgreesWithComparingEveryPairOfEdges) {
  Rng rng(1);
  int overlapping = 0;
  for (int i = 0; i < 60; ++i) {
    const Road road(TracePoints(RandomProfile(150, 8, rng), 0));
    EXPECT_EQ(OverlapsItself(road, 8), OutlineCrossesItself(road)) << i;
    overlapping += OverlapsItself(road, 8) ? 1 : 0;
  }
  EXPECT_THAT(overlapping, AllOf(testing::Gt(5), testing::Lt(55)));
}

TEST(Lane, ShareOutsideMatchesCountingPointsOnACircle) {
  const Road road(BendPoints(0, 20, 180));
  const Lane lane(road, {});
  Rng rng(1);
  for (int trial = 0; trial < 30; ++trial) {
    Pose pose = road.PoseAt(30, rng.Uniform(-6, 2));
    pose.forward = Rotate(pose.forward, Direction(rng.Uniform(-1, 1)));
    double outside = 0;
    for (int i = 0; i < 100; ++i) {
      for (int j = 0; j < 100; ++j) {
        const Vec2 point = pose.ToWorld({-2.5 + 0.045 * (i + 0.5), -1 + 0.02 * (j + 0.5)});
        if (!Interval{20, 24}.Contains(Distance(point, {20, 120}))) outside += 1e-4;
      }
    }
    EXPECT_NEAR(lane.ShareOutside(pose, kBody, 30), outside, 0.01);
  }
}

TEST(Lane, FollowsTheDrivingSideAndWidth) {
  const Road road(StraightPoints(100));
  const Pose left_of_centre = road.PoseAt(50, 2);
  const RoadPlace place = road.Locate(left_of_centre.origin, 0);
  EXPECT_EQ(Lane(road, {}).ShareOutside(left_of_centre, kBody, 50), 1);
  EXPECT_NEAR(Lane(road, {.driving_side = Side::kLeft}).Margin(left_of_centre, kBody, place), 1,
              1e-9);
  EXPECT_NEAR(Lane(road, kTrackLayout).Margin(left_of_centre, kBody, place), 3, 1e-9);
}

TEST(Features, AroundTheEndUseOnlyTheSixtyMetresThere) {
  std::vector<Vec2> points = BendPoints(120, 20, 90);
  std::ranges::reverse(points);  // The bend comes first.
  for (const Rules rules : {Rules::kDefault, Rules::kSbft}) {
    const Road road(points, rules);
    std::vector<FeatureSample> samples;
    for (int step = 0; step < 400; ++step) {
      const double along_m = step / 4.0;
      samples.push_back(
          {road.PoseAt(along_m, -2).origin, along_m, along_m < 60 ? 90 : step % 2 * 20.0, 1.5});
    }
    const Features around = FeaturesAroundEnd(road, samples);
    EXPECT_LT(around.max_curvature, 0.002);
    EXPECT_NEAR(around.steering_std_deg, 10, 0.01);
    EXPECT_NEAR(around.mean_lane_position_m, 1.5, 1e-9);
    EXPECT_GT(WholeDriveFeatures(road, samples).max_curvature, 0.049);
  }
}

TEST(RunOut, AlwaysGivesACameraRoadToFollowAndAvoidsTheRoadWhereItCan) {
  EXPECT_EQ(RunOut(Road(StraightPoints(50)), 8).back(), (Vec2{190, 100}));
  const Road facing_itself(BendPoints(60, 20, 260));
  EXPECT_FALSE(HasClearRunOut(facing_itself, 8));
  EXPECT_GE(PolylineLength(RunOut(facing_itself, 8)), 30);
  const Road closing_in(BendPoints(100, 15, 235));
  EXPECT_FALSE(HasClearRunOut(closing_in, 8));
  for (const Vec2 point : RunOut(closing_in, 8)) EXPECT_GT(point.y, 108);
}

TEST(RandomRoad, IsValidAndKeepsToTheTightestBend) {
  Rng rng(1);
  for (const RoadSpace& space :
       {RoadSpace{}, RoadSpace{{100, 12}, 30}, RoadSpace{{40, 8}, kMinRadiusM, Rules::kSbft}}) {
    for (int i = 0; i < 50; ++i) {
      const Road road = RandomRoad(space, rng);
      EXPECT_EQ(BrokenRule(road, space.bounds), "");
      EXPECT_LE(MaxCurvature(road.nodes(), space.rules), 1 / space.min_radius_m);
    }
  }
  EXPECT_THAT(InputErrorOf([&] { RandomRoad({{30, 24}}, rng); }), HasSubstr("fits a map of 30 m"));
}

}  // namespace
}  // namespace skidpad
