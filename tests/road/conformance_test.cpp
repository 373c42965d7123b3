#include <nlohmann/json.hpp>

#include "skidpad/base/files.h"
#include "skidpad/road/features.h"
#include "skidpad/road/road_files.h"
#include "support/support.h"

namespace skidpad {
namespace {

std::vector<Json> CasesIn(const std::filesystem::path& path) {
  std::vector<Json> cases;
  std::ifstream file = OpenFile(path);
  for (std::string line; std::getline(file, line);) cases.push_back(Json::parse(line));
  return cases;
}

Road SbftRoad(const Json& reference) {
  return Road(PointsFromJson(reference["road_points"], "case"), Rules::kSbft);
}

TEST(SbftConformance, ValidityNodesAndFeaturesMatchTheCompetitionsPipeline) {
  if (OutsideData().empty()) GTEST_SKIP() << "needs SKIDPAD_DATA";
  const std::vector<Json> cases = CasesIn(OutsideData() / "roads/road-validity.jsonl");
  ASSERT_EQ(cases.size(), 400);
  for (const Json& reference : cases) {
    SCOPED_TRACE(reference["id"].get<std::string>());
    if (reference.contains("throws")) {
      EXPECT_THROW(SbftRoad(reference), InputError);
      continue;
    }
    const Road road = SbftRoad(reference);
    EXPECT_EQ(BrokenRule(road, {reference["map_size"]}), reference["message"].get<std::string>());
    ASSERT_EQ(road.nodes().size(), reference["node_count"].get<std::size_t>());
    EXPECT_NEAR(road.length_m(), reference["road_length"], 1e-4);
    EXPECT_NEAR(DirectionCoverage(road.nodes(), Rules::kSbft), reference["direction_coverage"],
                1e-6);
    EXPECT_NEAR(MaxCurvature(road.nodes(), Rules::kSbft), reference["max_curvature"], 1e-6);
    const std::vector<Vec2> nodes =
        PointsFromJson(reference.value("interpolated_points", Json::array()), "case");
    for (std::size_t i = 0; i < nodes.size(); ++i)
      EXPECT_LT(Distance(road.nodes()[i], nodes[i]), 0.0011);
    if (reference.contains("outside_map")) {
      EXPECT_EQ(BrokenRule(Road(road.points()), {reference["map_size"]}),
                "Not entirely inside the map boundaries");
    }
  }
}

TEST(SbftConformance, OutOfLaneShareAndDistanceMatchTheCompetitionsPipeline) {
  if (OutsideData().empty()) GTEST_SKIP() << "needs SKIDPAD_DATA";
  const std::vector<Json> cases = CasesIn(OutsideData() / "roads/oob-share.jsonl");
  ASSERT_EQ(cases.size(), 150);
  for (const Json& reference : cases) {
    SCOPED_TRACE(reference["id"].get<std::string>());
    const Road road = SbftRoad(reference);
    const Lane lane(road, {});
    const Pose pose{{reference["x"], reference["y"]}, Direction(reference["heading"])};
    const Json& box = reference["box"];
    EXPECT_NEAR(lane.ShareOutside(pose, {box["front"], box["rear"], box["left"], box["right"]}, 0),
                reference["oob_share"], 1e-5);
    EXPECT_NEAR(lane.DistanceInside(pose.origin, 0), reference["oob_distance"], 1e-5);
  }
}

}  // namespace
}  // namespace skidpad
