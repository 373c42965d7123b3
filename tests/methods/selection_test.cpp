#include <set>

#include "skidpad/base/order.h"
#include "skidpad/methods/selection/drvn_greedy.h"
#include "skidpad/methods/selection/drvn_picture.h"
#include "skidpad/methods/selection/evaluation.h"
#include "skidpad/stats/classification.h"
#include "skidpad/stats/summary.h"
#include "support/support.h"

namespace skidpad::selection {
namespace {

SelectorOptions Options() {
  return {std::make_shared<Subject>(LoadSubject({"planner"})),
          {.speed_limit_kmh = 120, .risk = 1.5}};
}

// A rule that the simulator knows nothing of: roads that end up turned right fail.
std::vector<RoadRecord> Judged(std::size_t count, std::uint64_t seed) {
  std::vector<RoadRecord> roads(count);
  Rng rng(seed);
  for (std::size_t i = 0; i < count; ++i) {
    const CurvatureProfile profile = RandomProfile(60, 20, rng);
    roads[i] = {
        .id = std::to_string(i), .points = TracePoints(profile, 0), .failed = Mean(profile) < 0};
  }
  return roads;
}

std::vector<std::size_t> IndicesOf(const std::vector<Ranked>& ranking) {
  std::vector<std::size_t> indices(ranking.size());
  std::ranges::transform(ranking, indices.begin(), &Ranked::index);
  return indices;
}

// DRVN needs weights, and meets the same contract in tests/cli/test_selection.py.
class EverySelector : public testing::TestWithParam<const char*> {};
INSTANTIATE_TEST_SUITE_P(Contract, EverySelector,
                         testing::Values("default", "curvature", "random"));

TEST_P(EverySelector, RanksEveryRoadOnceWithDefectsLast) {
  std::vector<RoadRecord> suite = Judged(6, 1);
  suite[1].points[2].x = NAN;
  suite[4].points.clear();
  const Ranker ranker(*FindSelector(GetParam()), {}, Options());
  const std::vector<std::size_t> order = IndicesOf(ranker.Prioritize(suite));
  EXPECT_THAT(order, testing::UnorderedElementsAre(0, 1, 2, 3, 4, 5));
  EXPECT_THAT(std::span(order).last(2), ElementsAre(1, 4));
  EXPECT_EQ(ranker.Select(std::span(suite).subspan(1, 1)).size(), 1);
  EXPECT_EQ(ranker.Select(suite, {.count = 3}).size(), 3);
  EXPECT_TRUE(ranker.Select({}).empty());
}

TEST_P(EverySelector, IsTheSameOnAnyThreadsAndAfterSaving) {
  const std::vector<RoadRecord> history = Judged(24, 1);
  SelectorOptions options = Options();
  const Ranker ranker(*FindSelector(GetParam()), history, options);
  options.threads = 3;
  EXPECT_TRUE(Ranker(*FindSelector(GetParam()), history, options).Encode() == ranker.Encode());
  const ScratchFolder folder;
  const Ranker loaded = Ranker::Load(folder.Write("saved", ranker.Encode()), options);
  const std::vector<RoadRecord> suite = Judged(20, 2);
  EXPECT_EQ(Column(loaded.Prioritize(suite), &Ranked::score),
            Column(ranker.Prioritize(suite), &Ranked::score));
}

TEST(DefaultSelector, LearnsWhatTheSimulatorCannotKnow) {
  const auto tool = MakeTool(*FindSelector("default"), Options());
  EXPECT_GT(Evaluate(*tool, Judged(120, 1), {.split = 0.5}).Metric("auc"), 0.93);
  EXPECT_LT(Evaluate(*tool, Judged(120, 1), {.split = 0}).Metric("auc"), 0.75);
}

TEST(DefaultSelector, WithoutAHistoryTrustsTheSimulatorAndSkipsCopies) {
  std::vector<RoadRecord> suite{{.points = StraightPoints(100)},
                                {.points = BendPoints(120, 18, 150)},
                                {.points = BendPoints(120, 18, 150)},
                                {.points = BendPoints(90, 18, 150)}};
  for (Vec2& point : suite[2].points) point = Rotate(point, Direction(1)) + Vec2{300, 7};
  const Ranker ranker(*FindSelector("default"), {}, Options());
  const std::vector<Ranked> order = ranker.Prioritize(suite);
  EXPECT_GT(order[2].score, 0.7);
  EXPECT_LT(order[3].score, 0.2);
  EXPECT_THAT(IndicesOf(ranker.Select(suite)),
              testing::UnorderedElementsAre(testing::AnyOf(1, 2), 3));
}

TEST(DefaultSelector, WeighsCostAndKeepsToATimeBudget) {
  std::vector<RoadRecord> suite{{.points = BendPoints(120, 18, 150)},
                                {.points = BendPoints(90, 18, 150)},
                                {.points = StraightPoints(100)}};
  const Ranker ranker(*FindSelector("default"), {}, Options());
  EXPECT_THAT(InputErrorOf([&] { (void)ranker.Select(suite, {.seconds = 60}); }),
              HasSubstr("duration"));
  suite[0].duration_s = 100;
  suite[1].duration_s = 20;
  suite[2].duration_s = 40;
  EXPECT_THAT(IndicesOf(ranker.Prioritize(suite)), ElementsAre(1, 0, 2));
  EXPECT_THAT(IndicesOf(ranker.Select(suite, {.seconds = 70})), ElementsAre(1, 2));
}

TEST(Metrics, GiveTheCompetitionsCheckValues) {
  if (OutsideData().empty()) GTEST_SKIP() << "no outside data";
  const std::vector<RoadRecord> suite =
      ReadRoads(OutsideData() / "beamng" / "sdc-test-data.sample.json");
  const SelectionMetrics metrics =
      MeasureSelection(suite, std::array<std::size_t, 4>{18, 16, 19, 17});
  EXPECT_NEAR(*metrics.time_to_fault_ratio, 66.64, 0.005);
  EXPECT_EQ(metrics.fault_to_selection_ratio, 0.75);
  EXPECT_NEAR(metrics.diversity, 0.034317, 5e-7);
  EXPECT_NEAR(CompetitionCurvature(suite[16].points, true)[1], 1.24660, 5e-6);
  EXPECT_NEAR(CompetitionCurvature(suite[16].points, true)[2], 0.003783, 5e-7);
}

TEST(Metrics, ApfdFollowsItsFormula) {
  const std::vector<RoadRecord> suite{{.failed = false, .duration_s = 10},
                                      {.failed = true, .duration_s = 20},
                                      {.failed = true, .duration_s = 30},
                                      {.failed = false, .duration_s = 40}};
  const OrderMetrics metrics = MeasureOrder(suite, std::array<std::size_t, 4>{1, 0, 2, 3});
  EXPECT_DOUBLE_EQ(metrics.apfd, 1 - 4.0 / 8 + 1.0 / 8);
  EXPECT_DOUBLE_EQ(metrics.apfdc, 1 - 80.0 / 200 + 1.0 / 4);
  EXPECT_EQ(metrics.time_to_first_fault, 20);
  EXPECT_EQ(metrics.time_to_last_fault, 60);
  EXPECT_EQ(MeasureOrder(suite, std::array<std::size_t, 2>{0, 3}).apfd, 1);
}

TEST(Drvn, DrawsEachAxisToTheRoadsExtent) {
  const std::vector<float> picture = DrawRoad(std::vector<Vec2>{{0, 0}, {1000, 0}, {1000, 1}});
  const auto at = [&](int x, int y) { return picture[y * kPictureSize + x]; };
  EXPECT_EQ(at(100, 213), 0);
  EXPECT_EQ(at(213, 100), 0);
  EXPECT_EQ(at(100, 217), 1);
  EXPECT_EQ(at(10, 217), 0) << "a dot is wider than the line";
  EXPECT_EQ(at(10, 10), 1);
}

TEST(Drvn, OnlyTheSpikeMakesThePublishedThresholdSelect) {
  if (OutsideData().empty()) GTEST_SKIP() << "no outside data";
  const std::vector<RoadRecord> suite =
      ReadRoads(OutsideData() / "beamng" / "sdc-test-data.sample.json");
  std::vector<const RoadRecord*> roads;
  for (const RoadRecord& road : suite) roads.insert(roads.end(), 2, &road);
  const auto chosen = [&](bool published) {
    Rng rng(1);
    std::multiset<const RoadRecord*> all;
    for (const std::size_t i : ChooseDiverse(roads, Indices(roads.size()), published, rng))
      all.insert(roads[i]);
    return std::pair(all.size(), std::set(all.begin(), all.end()).size());
  };
  EXPECT_GT(chosen(true).first, chosen(true).second) << "a mean distance lets copies through";
  EXPECT_EQ(chosen(false).first, chosen(false).second);
  EXPECT_GE(chosen(false).first, 18);
}

}  // namespace
}  // namespace skidpad::selection
