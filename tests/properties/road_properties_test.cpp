#include "properties/properties.h"
#include "skidpad/methods/roads/road_case.h"
#include "skidpad/road/features.h"
#include "skidpad/road/spline.h"

namespace skidpad {
namespace {

// It may cross itself or bend too sharply, and is far from the map's edges.
std::vector<Vec2> AnyPoints(Rng& rng, double min_radius_m = 10) {
  std::vector<Vec2> points =
      TracePoints(RandomProfile(rng.Uniform(40, 300), min_radius_m, rng), rng.Uniform(0, 2 * kPi));
  for (Vec2& point : points) point = point + Vec2{1000, 1000};
  return points;
}

template <class Change>
std::vector<Vec2> Changed(std::vector<Vec2> points, const Change& change) {
  std::ranges::transform(points, points.begin(), change);
  return points;
}

// East for west: the odd number of compass sectors has no other symmetry.
Vec2 Mirrored(Vec2 point) { return {2000 - point.x, point.y}; }

// Nodes are rounded to the millimetre, which limits how well the two can agree.
void AssertSameShape(const Road& a, const Road& b, double bend_sign) {
  RC_ASSERT(std::abs(a.length_m() - b.length_m()) < 0.01);
  RC_ASSERT(std::abs(MaxCurvature(a.nodes(), a.rules()) - MaxCurvature(b.nodes(), b.rules())) <
            1e-3);
  for (int along_m = 10; along_m < a.length_m() - 10; along_m += 7)
    RC_ASSERT(std::abs(a.CurvatureAt(along_m, 5) - bend_sign * b.CurvatureAt(along_m, 5)) < 1e-3);
}

RC_GTEST_PROP(RoadProperty, MovingKeepsEveryFeatureAndTheVerdictOfTheRules, ()) {
  Rng rng = AnyRng();
  const Vec2 shift{1.0 * rng.Integer(-500, 500), 1.0 * rng.Integer(-500, 500)};
  const Road road(AnyPoints(rng));
  const Road moved(Changed(road.points(), [&](Vec2 point) { return point + shift; }));
  AssertSameShape(road, moved, 1);
  RC_ASSERT(DirectionCoverage(road.nodes(), road.rules()) ==
            DirectionCoverage(moved.nodes(), road.rules()));
  RC_ASSERT(std::string(BrokenRule(road, {2000})) == std::string(BrokenRule(moved, {2000})));
}

RC_GTEST_PROP(RoadProperty, TurningKeepsItsShapeAndAboutAsManyDirections, ()) {
  Rng rng = AnyRng();
  const Vec2 turn = Direction(rng.Uniform(0, 2 * kPi));
  const Road road(AnyPoints(rng));
  const Road turned(Changed(road.points(), [&](Vec2 point) { return Rotate(point, turn); }));
  AssertSameShape(road, turned, 1);
  RC_ASSERT(std::abs(DirectionCoverage(road.nodes(), road.rules()) -
                     DirectionCoverage(turned.nodes(), road.rules())) < 0.05);
}

RC_GTEST_PROP(RoadProperty, MirroringSwapsLeftAndRightAndNothingElse, ()) {
  Rng rng = AnyRng();
  const Road road(AnyPoints(rng));
  const Road mirrored(Changed(road.points(), Mirrored));
  AssertSameShape(road, mirrored, -1);
  RC_ASSERT(DirectionCoverage(road.nodes(), road.rules()) ==
            DirectionCoverage(mirrored.nodes(), road.rules()));
  RC_ASSERT(std::string(BrokenRule(road, {2000})) == std::string(BrokenRule(mirrored, {2000})));
}

RC_GTEST_PROP(RoadProperty, WhatIsPlainlyBuildableIsBuilt, ()) {
  Rng rng = AnyRng();
  const double wildness = rng.Uniform(0, 0.22);
  std::vector<Vec2> points(1);
  for (Vec2 chord{std::pow(10, rng.Uniform(-1, 4)), 0}; points.size() < 30;) {
    points.push_back(points.back() + chord);
    chord = Rotate(chord, Vec2{1, 0} + Direction(rng.Uniform(0, 2 * kPi)) * wildness);
  }
  if (IsPlainlyBuildable(points)) {
    const double stretch = Road(points).length_m() / PolylineLength(points);
    RC_ASSERT(std::abs(stretch - 1) < 0.05);
  }
  points[20] = points[19];
  RC_ASSERT(!IsPlainlyBuildable(points));
}

RC_GTEST_PROP(RoadProperty, AMirroredRoadIsDrivenAlikeOnTheOtherSide, ()) {
  static const Subject planner = LoadSubject({"planner"});
  Rng rng = AnyRng();
  RoadCase test{{AnyPoints(rng, 20)}, planner.default_domain};
  const RoadResult right = DriveRoad(test, planner, /*validate=*/false).result;
  test.road.points = Changed(test.road.points, Mirrored);
  test.settings.layout.driving_side = Side::kLeft;
  const RoadResult left = DriveRoad(test, planner, /*validate=*/false).result;
  RC_ASSERT(right.WasDriven());
  RC_ASSERT(std::abs(left.min_margin_m - right.min_margin_m) < 0.02);
  RC_ASSERT(std::abs(left.sim_seconds - right.sim_seconds) < 0.3);
}

}  // namespace
}  // namespace skidpad
