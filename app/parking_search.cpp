#include "skidpad/methods/parking/parking_search.h"

#include <fmt/ranges.h>

#include "console.h"
#include "parking_commands.h"
#include "search_summary.h"

namespace skidpad::app {
namespace {

using namespace parking;

std::vector<Flag> SurrogateFlags() {
  return {{"surrogate", "NAME", "mlp or cnn, for Indago's searches (mlp)"},
          {"operators", "NAME", "indago or thesis (thesis for the strategies mlp and cnn)"},
          RoundsFlag(),
          {"samples", "N", "Random draws for each test of nn (100000)"},
          {"conv_depth", "N", "(1)"},
          {"conv_width", "N", "(32)"},
          {"dense_depth", "N", "(1 for mlp, 2 for cnn)"},
          {"dense_width", "N", "(32)"},
          {"activation", "NAME", "relu, leaky-relu or elu (relu for mlp, leaky-relu for cnn)"},
          {"leak", "SLOPE", "Of leaky-relu (0.1 for mlp, 0.05 for cnn)"},
          {"dropout", "RATE", "(0.1 for cnn; for mlp 0 with one layer, and otherwise 0.5)"},
          {"batch_norm", "BOOL", "(true)"},
          {"learning_rate", "RATE", "(0.0003 for mlp, 0.001 for cnn)"},
          {"batch_size", "N", "(256)"},
          {"weight_decay", "RATE", "(0 for mlp, 0.00001 for cnn)"},
          {"oversample", "RATIO", "Drop successes until there are this many failures to each (0)"},
          {"epochs", "N", "At most; training stops after 50 without gain (2000)"},
          {"keep", "NAME", "The epoch with the best loss or precision (loss)"},
          MinProgressFlag()};
}

SearchPlan ReadPlan(const Arguments& arguments) {
  const bool usual = arguments.Text("strategy", "default") == "default";
  SearchPlan plan(
      Strategies()
          [usual ? 0 : arguments.For("strategy").Choice<std::size_t>("strategy", StrategyNames())]);
  plan.seed = arguments.Seed();
  plan.budget = arguments.GivenBudget();
  if (plan.budget) plan.tests = kMaxTests;
  plan.tests =
      arguments.For("tests").Integer("tests", {1, kMaxTests}, static_cast<int>(plan.tests));
  if (!plan.surrogate) {
    for (const Flag& flag : SurrogateFlags()) {
      if (!arguments.Has(flag.key)) continue;
      arguments.For(flag.key).Reject(
          flag.key,
          fmt::format("is for Indago's searches, not the strategy '{}'", plan.strategy->name));
    }
    return plan;
  }
  plan.surrogate =
      SurrogateWith(arguments.For("surrogate")
                        .Choice<SurrogateKind>("surrogate", kSurrogateNames, plan.surrogate->kind),
                    arguments.DomainLayers());
  Effort& effort = plan.effort;
  effort = {
      arguments.For("operators").Choice<Operators>("operators", kOperatorNames, effort.operators),
      RoundsOf(arguments).value_or(effort.rounds),
      arguments.For("samples").Integer("samples", {1, 1e9}, effort.samples)};
  return plan;
}

Exit SearchAgent(const Arguments& arguments) {
  const SearchPlan plan = ReadPlan(arguments);
  const Testbed testbed = TestbedOf(arguments);
  const SearchResult result = [&] {
    ProgressBar progress;
    std::shared_ptr<const Surrogate> surrogate;
    const auto show = [&](double share_done, const Tally& tally) {
      progress.Update(std::max(share_done, static_cast<double>(tally.simulations) /
                                               static_cast<double>(plan.tests)),
                      fmt::format("{} tests, {} failed", tally.simulations, tally.failures));
    };
    return SearchLots(testbed, plan, {arguments.Text("out"), arguments.Threads(), show}, surrogate);
  }();
  PrintResumed(result.resumed);
  if (result.total.simulations == result.total.errors)
    throw InputError("no lot was judged within the budget");
  const RunSummary summary = WriteSearchReport(result, testbed.agent, arguments.Threads());
  if (!arguments.json()) {
    PrintSummary(summary, /*json=*/false);
    return Exit::kDone;
  }
  PrintJson({{"strategy", plan.strategy->name},
             {"tests", result.total.simulations},
             {"failures", result.failures.size()},
             {"new_failures", result.new_failures.size()},
             {"simulations", result.total.simulations},
             {"cases", summary.cases},
             {"report", summary.report.string()}});
  return Exit::kDone;
}

}  // namespace

Command ParkingSearchCommand() {
  return {
      "parking search", "Find lots and starts in which a parking agent fails",
      Join({{{"tests", "N", "Each is simulated once (50, or as many as --budget allows)"},
             {"strategy", "NAME", fmt::format("{} (adaptive)", fmt::join(StrategyNames(), ", "))},
             AgentFlag(),
             LogFlag(),
             CollisionsFlag(),
             {"budget", "BUDGET", "Simulations such as 500, or a time such as 90s (one a test)"},
             {"out", "DIR",
              "The run folder; an unfinished run there is resumed (under skidpad-runs)"},
             SeedFlag(),
             ThreadsFlag()},
            SurrogateFlags()}),
      SearchAgent};
}

}  // namespace skidpad::app
