#include "skidpad/methods/parking/parking_study.h"

#include "console.h"
#include "parking_commands.h"
#include "sharing.h"
#include "skidpad/methods/parking/parking_case.h"
#include "skidpad/stats/summary.h"

namespace skidpad::app {
namespace {

using namespace parking;

std::vector<SearchPlan> ReadCompared(const Arguments& arguments) {
  std::vector<std::string_view> names{"random", "prioritized-replay", "mlp", "cnn", "adaptive"};
  if (arguments.Has("strategies")) names.clear();
  for (const std::size_t index : arguments.Choices("strategies", StrategyNames())) {
    if (std::ranges::count(names, Strategies()[index].name) == 0)
      names.push_back(Strategies()[index].name);
  }
  if (names.empty()) arguments.For("strategies").Reject("strategies", "must name a strategy");
  std::vector<SearchPlan> plans;
  for (const std::string_view name : names) {
    SearchPlan& plan = plans.emplace_back(StrategyNamed(name));
    if (plan.surrogate)
      plan.surrogate = SurrogateWith(plan.surrogate->kind, arguments.DomainLayers());
  }
  return plans;
}

StudyOptions ReadOptions(const Arguments& arguments) {
  constexpr std::array<std::string_view, 3> kSizes{"quick", "standard", "paper"};
  struct Size {
    int runs, models, grid_epochs;
  };
  const Size size = std::array<Size, 3>{
      {{3, 4, 6},
       {20, 20, 21},
       {50, 160, 2000}}}[arguments.For("size").Choice<std::size_t>("size", kSizes, 0)];
  StudyOptions options{.runs = arguments.For("runs").Integer("runs", {1, 1e4}, size.runs),
                       .seed = arguments.Seed()};
  options.tests =
      arguments.For("tests").Integer("tests", {1, kKeptTrials}, static_cast<int>(options.tests));
  options.models = arguments.For("models").Integer("models", {2, 160}, size.models);
  options.model_runs =
      arguments.For("model_runs").Integer("model_runs", {1, 1e4}, options.model_runs);
  options.rounds = RoundsOf(arguments);
  options.select_by =
      arguments.For("select_by").Choice<Criterion>("select_by", kCriterionNames, options.select_by);
  const std::vector<std::size_t> parts = arguments.Choices("parts", kStudyPartNames);
  const auto wanted = [&](StudyPart part) {
    return parts.empty() || std::ranges::count(parts, static_cast<std::size_t>(part)) > 0;
  };
  if (wanted(StudyPart::kComparison)) options.compared = ReadCompared(arguments);
  if (wanted(StudyPart::kSelection)) {
    options.grid_base = SurrogateWith(SurrogateKind::kCnn, arguments.DomainLayers());
    if (!arguments.Has("epochs")) options.grid_base->training.epochs = size.grid_epochs;
  }
  return options;
}

// Named after what two studies must share to reuse each other's runs.
std::filesystem::path DefaultFolder(const Arguments& arguments, const Testbed& testbed,
                                    const StudyOptions& options) {
  const Json settings{testbed.log.sha256, NameOf(testbed.collisions, kCollisionNames),
                      options.tests, OrNull(options.rounds),
                      ToJson(SurrogateWith(SurrogateKind::kCnn, arguments.DomainLayers()))};
  return Manifest{"parking study", 0, settings, ToJson(testbed.agent)}.DefaultFolder();
}

void PrintLines(const StudyResult& result) {
  for (const ComparedStrategy& strategy : result.strategies) {
    Json line{{"part", "comparison"},
              {"strategy", strategy.name},
              {"runs", strategy.measures[0].size()},
              {"report", result.report.string()}};
    for (std::size_t i = 0; i < kStudyMeasures.size(); ++i)
      line[kStudyMeasures[i].key] = Mean(strategy.measures[i]);
    PrintJson(line);
  }
  for (const GridModel& model : result.models) {
    Json line = ToJson(model.scores)["validation"];
    line.update(
        {{"part", "selection"},
         {"stage", NameOf(model.stage, kGridStageNames)},
         {"settings", ToJson(model.options)},
         {"loss", model.scores.loss()},
         {"gap", model.scores.Gap()},
         {"shortlisted_by",
          model.shortlisted_by ? Json(NameOf(*model.shortlisted_by, kCriterionNames)) : Json()},
         {"won_stage", model.won_stage},
         {"failure_rate", OrNull(model.failure_rate)},
         {"report", result.report.string()}});
    PrintJson(line);
  }
}

Exit Study(const Arguments& arguments) {
  StudyOptions options = ReadOptions(arguments);
  const Testbed testbed = TestbedOf(arguments);
  options.folder = arguments.Text("out", DefaultFolder(arguments, testbed, options).string());
  StudyResult result;
  if (!RunOrShare(arguments, "parking study", [&] { return JobsOf(testbed, options, result); }))
    return Exit::kDone;
  WriteStudyReport(testbed, options, result);
  if (arguments.json()) {
    PrintLines(result);
  } else {
    PrintTables(result.tables, result.report);
  }
  return Exit::kDone;
}

}  // namespace

Command ParkingStudyCommand() {
  return {
      "parking study",
      "Compare strategies, and ways to select a surrogate, as in the thesis's tables",
      Join({{{"size", "NAME",
              "quick (3 runs; 4 models a grid, of 6 epochs), standard (20; 20 of 21) or paper (50; "
              "whole grids); by default quick"},
             {"parts", "A,B", "Any of comparison and selection (both)"},
             {"strategies", "A,B", "To compare (random,prioritized-replay,mlp,cnn,adaptive)"},
             {"runs", "N", "Of each strategy; overrides the size"},
             {"tests", "N", "In each run (50)"},
             {"models", "N", "To sample from each of the three grids; overrides the size"},
             {"model_runs", "N", "Runs with each chosen model (1)"},
             {"select_by", "NAME", "gap, loss, accuracy, precision, recall, f1 or auroc (gap)"},
             {"epochs", "N", "At most, for every surrogate; overrides the size"},
             MinProgressFlag(),
             RoundsFlag(),
             AgentFlag(),
             LogFlag(),
             CollisionsFlag(),
             {"out", "DIR", "The study's folder; what is there is resumed (under skidpad-runs)"},
             SeedFlag(),
             ThreadsFlag()},
            SharingFlags()}),
      Study};
}

}  // namespace skidpad::app
