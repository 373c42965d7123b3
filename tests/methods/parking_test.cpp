#include <set>

#include "skidpad/methods/parking/model_selection.h"
#include "skidpad/methods/parking/novelty.h"
#include "skidpad/methods/parking/strategy.h"
#include "support/support.h"

namespace skidpad::parking {
namespace {

const Configuration kExample{10, 4, 0.45, {7, 18}, {-7.94, 2.85}};

std::vector<EpisodeRecord> Read(std::string_view content) {
  const ScratchFolder folder;
  std::vector<EpisodeRecord> records;
  ReadEpisodes(folder.Write("lots.txt", content).string(),
               [&](EpisodeRecord record) { records.push_back(std::move(record)); });
  return records;
}

TEST(ParkingFiles, EverySpellingGivesTheSameConfiguration) {
  for (const std::string& text :
       {ToText(kExample),
        "\xEF\xBB\xBFMy lots\r\n\r\n# note\r\n10#4#0.45#[7,18]#(-7.94,2.85)\r\n" + std::string(),
        ToJson(kExample).dump(2), Json{{"env_config", ToJson(kExample)}}.dump(),
        Json::array({{{"config", ToText(kExample)}}}).dump(),
        // As the thesis prints it: a set, a tuple, and a brace short.
        std::string(R"({"env_configuration": {"num_lanes": 10, "goal_lane_idx": 5,
          "head_ego": 0.45, "pvehicles": { 8, 19 }, "pos_ego": (-7.94, 2.85) })")}) {
    const std::vector<EpisodeRecord> records = Read(text);
    ASSERT_EQ(records.size(), 1) << text;
    EXPECT_EQ(records[0].problem, "");
    EXPECT_EQ(records[0].configuration, kExample) << text;
  }
  EXPECT_EQ(LiteralToJson("{'set()': set(), 'b': (1,)}"), R"x({"set()": [], "b": [1]})x");
}

TEST(ParkingFiles, AnInvalidConfigurationNamesItsKeyValueAndRule) {
  for (const auto& [text, message] : std::vector<std::pair<std::string, std::string>>{
           {"11#4#0.4#[]#(0, 0)", "num_lanes = 11: must be a whole number from 1 to 10"},
           {"3#6#0.4#[]#(0, 0)", "goal_lane_idx = 6: a spot must be a whole number from 0 to 5"},
           {"10#4#90#[]#(0, 0)", "heading_ego = 90: must be a number from 0 to 1"},
           {"10#4#0.4#[4]#(0, 0)", "spot 4 is the goal"},
           {"10#4#0.4#[2, 2]#(0, 0)", "spot 2 is listed twice"},
           {"10#4#0.4#[2]#(0, 6)", "position_ego = [0,6]: must be [x, y], with x from -10 to 10"},
           {"10#4#0.4#[2]#(0, 1", "position_ego = (0, 1: not valid JSON"},
           {"10#4#0,4#[2]#(0, 1)", "heading_ego = 0,4"},
           {"10#4#0.4", "must have five parts"},
           {R"({"num_lanes":10,"goal_lane_idx":0,"head_ego":0,"pvehicles":[],"pos_ego":[0,0]})",
            "counts from 1"},
           {R"({"config": {"num_lane": 10}})", "Did you mean 'num_lanes'?"}}) {
    EXPECT_THAT(Read(text).at(0).problem, AllOf(HasSubstr("lots.txt, line 1"), HasSubstr(message)));
  }
}

TEST(ParkingFiles, ALogReadsBackAndLeavesOutADamagedLine) {
  const ScratchFolder folder;
  const TrainingLog log = ReadLog(folder.Write(
      "log.jsonl", ToLogLine(0, {kExample, Ending::kTimeout, 100, 12.5}) + "{\"is_suc\n" +
                       ToLogLine(1, {kExample, Ending::kSuccess, 20, 80})));
  ASSERT_EQ(log.episodes.size(), 2);
  EXPECT_EQ(log.episodes[0].ending, Ending::kTimeout);
  EXPECT_EQ(log.episodes[1].progress, 80);
  EXPECT_THAT(log.Failures(), ElementsAre(kExample));
  EXPECT_THAT(log.skipped, ElementsAre(HasSubstr("line 2")));
  EXPECT_THAT(InputErrorOf([&] { ReadLog(folder.Write("new.jsonl", R"({"format_version": 2})")); }),
              HasSubstr("upgrade"));
}

TEST(ParkingFiles, TheRealLogHasItsPublishedCounts) {
  if (OutsideData().empty()) GTEST_SKIP() << "needs SKIDPAD_DATA";
  const TrainingLog log = ReadLog(OutsideData() / "parking/parking-training-log.jsonl");
  EXPECT_EQ(log.episodes.size(), 8789);
  EXPECT_EQ(log.Failures().size(), 530);
  EXPECT_EQ(std::ranges::count(log.episodes, Ending::kCrash, &LoggedEpisode::ending), 283);
  const TrainingLog one = ReadLog(OutsideData() / "parking/parking-avf_log_0_8000.json");
  EXPECT_EQ(one.episodes.at(0).progress, 92.526);
  EXPECT_EQ(one.episodes[0].steps, 25);
}

TEST(ParkingEncoding, HasThePublishedLayouts) {
  std::vector<float> vector(20);
  vector[7] = vector[18] = 1;
  vector.insert(vector.end(), {4, 0.45F, -7.94F, 2.85F});
  EXPECT_EQ(Encode(kExample, SurrogateKind::kMlp), vector);
  std::vector<float> grid(120);
  grid[37] = grid[8] = grid[40 + 34] = grid[80 + 24] = 1;
  grid.insert(grid.end(), {0.45F, -7.94F, 2.85F, 10});
  EXPECT_EQ(Encode(kExample, SurrogateKind::kCnn), grid);
}

// Mutants for a saliency that is zero but for one input.
std::vector<Configuration> Guided(SurrogateKind kind, std::size_t input, float gradient) {
  std::vector<float> saliency(Encode(kExample, kind).size());
  saliency[input] = gradient;
  Rng rng(1);
  std::vector<Configuration> mutants(20);
  for (Configuration& mutant : mutants)
    mutant = GuidedMutant(kExample, Influences(saliency, 10, kind), Operators::kIndago, rng);
  return mutants;
}

TEST(ParkingVariation, SaliencyLeadsBackToItsGeneThroughEitherEncoding) {
  using testing::Each, testing::Field, testing::Lt;
  using enum SurrogateKind;
  const auto parked = Each(Field(&Configuration::parked, ElementsAre(7, 12, 18)));
  EXPECT_THAT(Guided(kMlp, 12, 1), parked);
  EXPECT_THAT(Guided(kCnn, 2, -1), parked);
  EXPECT_THAT(Guided(kMlp, 20, -1), Each(Field(&Configuration::goal, Lt(4))));
  EXPECT_THAT(Guided(kCnn, 45, -1), Each(Field(&Configuration::goal, Lt(4))));
  EXPECT_THAT(Guided(kCnn, 120, -1), Each(Field(&Configuration::heading_turns, Lt(0.451))));
  for (const Configuration& mutant : Guided(kMlp, 23, -1)) {
    EXPECT_EQ(mutant.start_m.x, kExample.start_m.x);
    EXPECT_LE(mutant.start_m.y, kExample.start_m.y);
  }
  const Vec2 moved = Guided(kCnn, 95, -1)[0].start_m - kExample.start_m;
  EXPECT_LT(std::max(moved.x, moved.y), 0);
}

TEST(ParkingVariation, UnderAThirdOfPlainMutantsAreValid) {
  Rng rng(1);
  int valid = 0;
  for (int i = 0; i < 10'000; ++i)
    valid += Mutant(RandomConfiguration(rng), Operators::kIndago, rng).IsValid() ? 1 : 0;
  EXPECT_THAT(valid, AllOf(testing::Gt(2500), testing::Lt(3300)));
}

TEST(ParkingVariation, CrossoverSwapsGenesOrBlendsStarts) {
  Rng rng(1);
  const Configuration other{10, 7, 0.9, {4}, {2.06, -3.15}};
  std::set<int> goals;
  for (int i = 0; i < 60; ++i) {
    const auto operators = static_cast<Operators>(i % 2);
    Configuration first = kExample;
    Configuration second = other;
    Cross(first, second, operators, rng);
    ASSERT_TRUE(first.IsValid() && second.IsValid());
    EXPECT_EQ(first.goal + second.goal, 11);
    EXPECT_NEAR(first.start_m.x + second.start_m.x, -5.88, 0.011);
    if (operators == Operators::kIndago) {
      EXPECT_THAT(first.start_m.x, testing::AnyOf(-7.94, 2.06));
    }
    goals.insert(first.goal);
  }
  EXPECT_EQ(goals.size(), 2);
}

TEST(ParkingNovelty, ANewFailureHasAnotherGoalOrStartsFarEnoughAway) {
  KnownFailures known(std::vector<Configuration>{{10, 4, 0.02, {}, {0, 0}}});
  EXPECT_FALSE(known.IsNew({10, 4, 0.95, {1, 2}, {1.4, 1.4}}));
  EXPECT_TRUE(known.IsNew({10, 5, 0.02, {}, {0, 0}}));
  EXPECT_TRUE(known.IsNew({10, 4, 0.12, {}, {0, 0}}));
  EXPECT_TRUE(known.Count({10, 4, 0.02, {}, {2, 0}}));
  EXPECT_FALSE(known.Count({10, 4, 0.02, {}, {3, 0}}));
  EXPECT_TRUE(known.Count({10, 4, 0.02, {}, {4, 0}}));
}

// Of an agent that fails whenever it starts over 6 m east.
TrainingLog EasternLog() {
  TrainingLog log{.path = "log"};
  Rng rng(1);
  for (int i = 0; i < 600; ++i) {
    const Configuration lot = RandomConfiguration(rng);
    log.episodes.push_back(
        {lot, lot.start_m.x > 6 ? Ending::kCrash : Ending::kSuccess, 20, i / 6.0});
  }
  return log;
}

std::vector<Configuration> Proposals(const StrategyEntry& entry, const StrategyContext& context) {
  const std::unique_ptr<Strategy> strategy = entry.make(context);
  Rng rng(3);
  std::vector<Configuration> tests;
  while (tests.size() < 6) {
    for (const Configuration& test : strategy->Propose(6 - tests.size(), rng)) {
      strategy->Observe(test, {test.start_m.x > 6 ? Ending::kCrash : Ending::kSuccess, {{}, {}}});
      tests.push_back(test);
    }
  }
  return tests;
}

TEST(ParkingStrategies, EachProposesValidFailuresAndTheSameOnAnyThreads) {
  const TrainingLog log = EasternLog();
  const auto trained = [&](SurrogateKind kind) {
    SurrogateOptions options = SurrogateWith(kind);
    options.design.conv_width = 4;
    options.training = {.rate = 0.01, .batch = 64, .epochs = 21};
    return Surrogate(log, options, 1);
  };
  const std::array surrogates{trained(SurrogateKind::kMlp), trained(SurrogateKind::kCnn)};
  for (const StrategyEntry& entry : Strategies()) {
    SCOPED_TRACE(entry.name);
    StrategyContext context{
        log,
        entry.surrogate ? &surrogates[static_cast<std::size_t>(*entry.surrogate)] : nullptr,
        {entry.effort.operators, 8, 200}};
    const std::vector<Configuration> tests = Proposals(entry, context);
    EXPECT_TRUE(std::ranges::all_of(tests, &Configuration::IsValid));
    context.threads = 3;
    EXPECT_EQ(Proposals(entry, context), tests);
    // Eight steps uphill from a random start may not get there.
    if (entry.name != "random" && entry.name != "hc" && entry.name != "hc-saliency-rnd") {
      EXPECT_GE(std::ranges::count_if(tests, [](const auto& test) { return test.start_m.x > 6; }),
                5);
    }
  }
}

TEST(ParkingStrategies, ReplayRunsOutOfFailures) {
  const TrainingLog log = EasternLog();
  const auto strategy = MakePrioritizedReplay({log});
  Rng rng(1);
  EXPECT_THAT(strategy->Propose(1000, rng), testing::UnorderedElementsAreArray(log.Failures()));
  EXPECT_TRUE(strategy->Propose(1, rng).empty());
}

TEST(ParkingStrategies, TheDefaultLearnsFromItsVerdictsWithoutALog) {
  const TrainingLog none;
  const auto strategy = MakeAdaptive({none});
  Rng rng(1);
  KnownFailures known;
  int found = 0;
  for (int i = 0; i < 120; ++i) {
    const Configuration test = strategy->Propose(1, rng).at(0);
    const bool fails = std::abs(test.heading_turns - 0.6) < 0.05;  // A tenth of all starts.
    strategy->Observe(test, {fails ? Ending::kCrash : Ending::kSuccess, {{}, {}}});
    found += fails && known.Count(test) ? 1 : 0;
  }
  EXPECT_GT(found, 80);
}

TEST(ParkingSelection, TheGridsHaveEveryCombination) {
  const SurrogateOptions base = GridStart(SurrogateWith(SurrogateKind::kCnn));
  for (const auto& [stage, size] : {std::pair(GridStage::kArchitecture, 160),
                                    {GridStage::kRegularisation, 30},
                                    {GridStage::kTraining, 144}}) {
    std::set<Json> distinct;
    for (const SurrogateOptions& model : Grid(stage, base)) distinct.insert(ToJson(model));
    EXPECT_EQ(distinct.size(), size);
  }
}

TEST(ParkingSelection, TheShortlistTakesEightByMetricAndFiveByGap) {
  std::vector<SurrogateScores> models(20);
  for (int i = 0; i < 20; ++i) {
    const double score = i / 20.0;
    models[i] = {.validation = {score, score, score, score, score},
                 .curve = {{1, 0.5, 0.5 + score}}};
  }
  std::vector<std::size_t> by_gap;
  std::vector<std::size_t> by_metric;
  for (const Choice choice : Shortlist(models))
    (choice.criterion == Criterion::kGap ? by_gap : by_metric).push_back(choice.model);
  EXPECT_THAT(by_metric, ElementsAre(19, 18, 17, 16, 15, 14, 13, 12));
  EXPECT_THAT(by_gap, ElementsAre(0, 1, 2, 3, 4));
}

}  // namespace
}  // namespace skidpad::parking
