#include <atomic>
#include <thread>

#include "skidpad/methods/roads/contest.h"
#include "skidpad/methods/roads/generators/evombt_machine.h"
#include "skidpad/methods/roads/generators/rigaa_policy.h"
#include "skidpad/methods/roads/generators/wogan_networks.h"
#include "skidpad/stats/summary.h"
#include "support/support.h"

namespace skidpad {
namespace {

Repetition FailingAt(std::initializer_list<double> curvatures) {
  Repetition repetition;
  for (const double curvature : curvatures)
    repetition.departures.push_back({++repetition.simulations, {0.2, curvature, 50, 1}});
  return repetition;
}

TEST(Score, CoverageIsARunsShareOfAllCellsReached) {
  const std::vector<Entrant> entrants{
      {"a", {FailingAt({0.060, 0.0605, 0.070}), FailingAt({0.0655})}},
      {"b", {FailingAt({}), FailingAt({0.0625})}}};
  const Standings pooled("planner", entrants, Binning::kPooled);
  EXPECT_EQ(pooled.cells_reached, 4);
  EXPECT_EQ(EntrantMeans(pooled, entrants[0]).cells, 1.5);
  EXPECT_EQ(pooled.Cells(entrants[0].repetitions[0], 2).size(), 1);
  const Standings fixed("pilotnet", entrants, Binning::kFixed);
  EXPECT_EQ(fixed.cells_reached, 2);
  EXPECT_EQ(FinalScore(std::array{pooled, fixed}, "b"), 0.125 + 0.25);
}

TEST(Score, EditDistanceHasThePublishedCosts) {
  const std::vector<Vec2> straight{{0, 0}, {1, 0}, {2, 0}};
  EXPECT_EQ(RoadEditDistance(straight, std::vector<Vec2>{{5, 5}, {5, 6}, {5, 7.1}}), 0);
  EXPECT_EQ(RoadEditDistance(straight, std::vector<Vec2>{{0, 0}, {1, 0}, {2, 0}, {3, 0}, {4, 0}}),
            2);
  EXPECT_DOUBLE_EQ(RoadEditDistance(straight, std::vector<Vec2>{{0, 0}, {1, 0}, {1, 2}}),
                   (90.0 / 91 + 1.0 / 2) / 2);
}

TEST(Shapes, PartAsCirclesDoWhereverTheRoadsLie) {
  const Road straight({{500, 20}, {400, 90}});
  const auto arc = [](double radius_m, double turn_deg) {
    return RoadShape(Road(BendPoints(20, radius_m, turn_deg)), 55);
  };
  const double angle_rad = 30.0 / 50;
  EXPECT_NEAR(arc(50, 120).DistanceM({straight, 3}),
              std::hypot(30 - 50 * std::sin(angle_rad), 50 * (1 - std::cos(angle_rad))), 0.35);
  DistinctShapes shapes;
  EXPECT_TRUE(shapes.Offer({straight, 60}));
  EXPECT_FALSE(shapes.Offer(arc(80, 90)));
  EXPECT_TRUE(shapes.Offer(arc(40, 150)));
  EXPECT_FALSE(shapes.Offer(arc(35, 170)));
  EXPECT_TRUE(shapes.Offer(arc(-40, 150)));
}

TEST(EvoMbt, HasThePublishedGoalsAndGuards) {
  EXPECT_EQ(evombt::kGoals, 1288);
  const evombt::Path inside({3, 3, 6}, 200);
  EXPECT_TRUE(inside.feasible());
  EXPECT_EQ(std::count(inside.contains.begin(), inside.contains.end(), true), 2);
  const evombt::Path westwards({12, 12, 12, 12, 12}, 200);
  EXPECT_EQ(westwards.points.size(), 3);
  EXPECT_THAT(westwards.shortfall, AllOf(testing::Gt(2), testing::Lt(3)));
}

TEST(Rigaa, TurnsAreArcsOfTwentyMetres) {
  using Kind = rigaa::Piece::Kind;
  const Vec2 end =
      rigaa::Trace({{Kind::kStraight, 10}, {Kind::kRight, 0, 45}, {Kind::kRight, 0, 45}}, 200)
          .back();
  EXPECT_LT(Distance(end, {80, 70}), 1e-9);
}

TEST(Rigaa, TheBundledPolicyBuildsHarderRoadsThanChance) {
  rigaa::Policy policy(BundledModels() / "rigaa.onnx");
  Rng rng(1);
  const auto is_good = [](const rigaa::Pieces& pieces) {
    const auto points = rigaa::Waypoints(pieces, 200);
    return points && rigaa::SurrogateScore(*points) > rigaa::kGoodScore ? 1 : 0;
  };
  int trained = 0;
  int by_chance = 0;
  for (int i = 0; i < 100; ++i) {
    trained += is_good(policy.Build(200, rng));
    rigaa::Pieces pieces;
    while (!rigaa::LeavesMap(pieces, 200)) pieces.push_back(rigaa::RandomPiece(rng));
    by_chance += is_good(pieces);
  }
  EXPECT_GT(trained, 2 * by_chance + 10);
}

TEST(Wogan, TheGanImitatesItsTestsAndTheAnalyserRanksThem) {
  Rng rng(1);
  wogan::Networks networks(rng);
  learn::Matrix tests{wogan::kGenes, std::vector<float>(32 * wogan::kGenes)};
  for (float& gene : tests.values) gene = static_cast<float>(rng.Uniform(-1, 1));
  std::vector<float> fitness(32);
  for (std::size_t i = 0; i < fitness.size(); ++i) fitness[i] = (tests[i][2] + 1) / 2;
  networks.TrainAnalyser(tests, fitness, 150);
  const std::vector<float> predicted =
      networks.Predict({wogan::kGenes, {0, 0, 0.8, 0, 0, 0, 0, 0, -0.8, 0, 0, 0}});
  EXPECT_GT(predicted[0], predicted[1] + 0.5);

  // Batch norm fixes the outputs' spread at first, so what is learned early is how genes go
  // together.
  for (std::size_t i = 0; i < tests.values.size(); ++i)
    tests.values[i] = 2 * fitness[i / wogan::kGenes] - 1;
  for (int round = 0; round < 170; ++round) networks.TrainGan(tests, rng);
  const learn::Matrix made = networks.Generate(200, rng);
  double apart = 0;
  for (std::size_t i = 0; i < made.rows(); ++i) apart += std::abs(made[i][0] - made[i][5]) / 200;
  EXPECT_LT(apart, 0.3);
}

std::atomic<bool> stall_released = false;

// One good batch, and then its fault.
enum class Fault { kThrows, kStalls, kInvalid, kGivesUp };
template <Fault kFault>
class Faulty final : public RoadGenerator {
 public:
  static GeneratorEntry Entry(std::string_view name) {
    return {name, [](const GeneratorTask&) -> std::unique_ptr<RoadGenerator> {
              return std::make_unique<Faulty>();
            }};
  }

  std::vector<RoadTest> Propose(Rng& /*rng*/) override {
    if (std::exchange(first_, false)) return {{BendPoints(120, 18, 150)}};
    if (kFault == Fault::kThrows) throw std::logic_error("out of ideas");
    if (kFault == Fault::kStalls) stall_released.wait(false);
    return {kFault == Fault::kInvalid ? 500U : 0U, {StraightPoints(5)}};
  }
  void Observe(const RoadTest& /*road*/, const RoadResult& /*result*/) override {}

 private:
  bool first_ = true;
};

TEST(Contest, AFaultyGeneratorEndsOnlyItsOwnRepetition) {
  const ScratchFolder folder;
  const ContestOptions options{
      .generators = {Faulty<Fault::kThrows>::Entry("throws"),
                     Faulty<Fault::kStalls>::Entry("stalls"),
                     Faulty<Fault::kInvalid>::Entry("invalid"),
                     Faulty<Fault::kGivesUp>::Entry("gives-up"), FindRoadGenerator("random")},
      .subjects = {{"planner",
                    LoadSubject({"planner"}),
                    {.speed_limit_kmh = 120, .risk = 2},
                    {Budget::Unit::kSimulations, 20}}},
      .patience_s = 2,
      .folder = folder / "contest"};
  ContestResult result;
  RunStudy(JobsOf(options, result), 2);
  const std::vector<Entrant>& entrants = result.entrants.at(0);
  stall_released = true;
  stall_released.notify_all();
  const auto problem = [&](std::size_t i) { return entrants.at(i).repetitions.at(0).problem; };
  EXPECT_THAT(problem(0), AllOf(HasSubstr("throws_1 ended after 1 "), HasSubstr("out of ideas")));
  EXPECT_THAT(problem(1), HasSubstr("proposed nothing for 2 s"));
  EXPECT_THAT(problem(2), AllOf(HasSubstr("invalid roads in a row"), HasSubstr("not long enough")));
  EXPECT_THAT(problem(3), HasSubstr("no more roads"));
  EXPECT_EQ(problem(4), "");
  EXPECT_EQ(entrants[1].repetitions[0].departures.size(), 1) << "what it found before is kept";
  EXPECT_EQ(entrants[4].repetitions[0].simulations, 20);
}

}  // namespace
}  // namespace skidpad
