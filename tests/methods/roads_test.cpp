#include <set>

#include "skidpad/methods/roads/generator.h"
#include "skidpad/methods/roads/road_runner.h"
#include "support/support.h"

namespace skidpad {
namespace {

struct Search {
  std::vector<Case> cases;
  std::size_t invalid = 0;
  std::size_t failures = 0;
};

Search RunGenerator(const GeneratorEntry& entry, const Domain& domain, std::size_t count,
                    std::uint64_t seed = 1) {
  const Subject planner = LoadSubject({"planner"});
  const RoadRunner runner(planner);
  const auto generator = entry.make({domain, false, count});
  RoadSource source(*generator, domain);
  Rng rng(seed);
  Search search;
  while (search.cases.size() < count) {
    for (const Case& test : source.Propose(rng)) {
      if (search.cases.size() == count) break;
      const Outcome outcome = runner.Run(test);
      source.Observe(test, outcome);
      search.cases.push_back(test);
      search.invalid += outcome.verdict == Verdict::kInvalid ? 1 : 0;
      search.failures += outcome.IsFailure() ? 1 : 0;
    }
  }
  return search;
}

class EveryGenerator : public testing::TestWithParam<std::string_view> {};

std::vector<std::string_view> GeneratorNames() {
  std::vector<std::string_view> names;
  for (const GeneratorEntry& entry : RoadGenerators()) names.push_back(entry.name);
  return names;
}

INSTANTIATE_TEST_SUITE_P(Contract, EveryGenerator, testing::ValuesIn(GeneratorNames()));

TEST_P(EveryGenerator, DependsOnlyOnTheSeedAndTheOutcomes) {
  const GeneratorEntry& entry = FindRoadGenerator(GetParam());
  const Domain domain{.speed_limit_kmh = 70, .risk = 1.4};
  const std::vector<Case> cases = RunGenerator(entry, domain, 60).cases;
  EXPECT_TRUE(cases == RunGenerator(entry, domain, 60).cases);
  EXPECT_FALSE(cases == RunGenerator(entry, domain, 60, 2).cases);
}

TEST_P(EveryGenerator, ProposesVariedRoadsInsideTheDomain) {
  const GeneratorEntry& entry = FindRoadGenerator(GetParam());
  const Domain domain{.map_size_m = entry.published ? 200.0 : 120.0,
                      .min_radius_m = 25,
                      .speed_limit_kmh = 90,
                      .risk = 1.5,
                      .ranges = {{"dusk", {0.2, 0.4}}, {"fog", {0.5, 0.5}}}};
  const Search search = RunGenerator(entry, domain, 200);
  const std::map<std::string_view, double> published_valid_shares{
      {"crag", 0.957}, {"rigaa", 0.946},    {"wogan", 0.542},
      {"evombt", 1},   {"roadsign", 0.979}, {"spirale", 0.795}};
  EXPECT_NEAR(1 - static_cast<double>(search.invalid) / 200,
              entry.published ? published_valid_shares.at(entry.name) : 1,
              entry.published ? 0.15 : 0);
  std::set<std::string> different;
  for (const Case& test : search.cases) {
    const RoadTest road = RoadCaseFrom(test, "case").road;
    EXPECT_TRUE(entry.published ||
                MaxCurvature(Road(road.points).nodes(), Rules::kDefault) <= 1.0 / 25);
    EXPECT_TRUE(domain.ranges.at("dusk").Contains(road.conditions["dusk"]));
    EXPECT_EQ(road.conditions["fog"], 0.5);
    different.insert(ToText(test.spec["road_points"]));
  }
  EXPECT_GE(different.size(), entry.published ? 180 : 200);
}

TEST(Elites, FindsFarMoreRareFailuresThanRandom) {
  const Domain domain{.speed_limit_kmh = 70, .risk = 1.1, .oob_tolerance = 0.85};
  const std::size_t by_chance = RunGenerator(FindRoadGenerator("random"), domain, 600).failures;
  EXPECT_GT(RunGenerator(FindRoadGenerator("elites"), domain, 600).failures, 5 * by_chance + 20);
}

TEST(RoadRunner, AFailureThatTheReferenceSharesIsExcused) {
  Subject steady = LoadSubject({"planner"});
  const RoadCase too_fast{{BendPoints(120, 18, 150)}, {.speed_limit_kmh = 90, .risk = 3}};
  EXPECT_TRUE(ExamineRoad(too_fast, steady).result.IsFailure()) << "it chose that speed itself";
  steady.chooses_speed = false;
  EXPECT_TRUE(ExamineRoad(too_fast, steady).result.excused);
}

TEST(RoadRunner, DescribesWhatWentWrong) {
  const Subject planner = LoadSubject({"planner"});
  const RoadRunner runner(planner);
  const Case test = ToCase(
      {{BendPoints(120, 18, 150), {0, {{"dusk", 1}}}}, {.speed_limit_kmh = 120, .risk = 1.5}});
  const Outcome outcome = runner.Run(test);
  EXPECT_EQ(runner.Describe(test, outcome).title, "Runs wide in a tight left bend")
      << "dusk is nothing to the planner";
  Outcome pathless = outcome;
  EXPECT_EQ(pathless.measures.erase("path"), 1);
  EXPECT_EQ(ToOutcome(RoadResultFrom(outcome)), pathless);
  EXPECT_TRUE(runner.Show(test, outcome).matches);
}

// Another simulator: it slides along at 10 m/s, and breaks down after 30 m.
class FragileSimulator final : public Simulator {
 public:
  void Reset(const Scene& /*scene*/, const Car& /*car*/, const CarState& start) override {
    state_ = start;
  }
  void Step(const Controls& /*controls*/, double dt_s) override {
    state_.pose.origin = state_.pose.ToWorld({10 * dt_s, 0});
    if (state_.pose.origin.x > 50) throw SimulatorError("connection lost");
  }
  [[nodiscard]] CarState State() const override { return state_; }
  const Image& Frame(const View& /*view*/) override { throw SimulatorError("no camera"); }

 private:
  CarState state_;
};

TEST(RoadRunner, AnotherSimulatorPlugsInAndItsBreakdownIsNoFailure) {
  Subject subject = LoadSubject({"planner"});
  subject.outside = std::make_shared<OutsideSimulator>(
      "fragile", [] { return std::make_unique<FragileSimulator>(); });
  EXPECT_EQ(DriveRoad({{StraightPoints(30)}}, subject).result.verdict, Verdict::kPass);
  const RoadResult broken = DriveRoad({{StraightPoints(100)}}, subject).result;
  EXPECT_EQ(broken.verdict, Verdict::kError);
  EXPECT_EQ(broken.reason, "connection lost");
}

}  // namespace
}  // namespace skidpad
