#include "skidpad/workflows/harden.h"

#include "commands.h"
#include "console.h"

namespace skidpad::app {
namespace {

Json StageFigures(const RunSummary& summary) {
  const auto figures = [](const Tally& tally) {
    return Json{{"simulations", tally.simulations}, {"failures", tally.failures}};
  };
  Json line = figures(summary.total);
  line.update({{"distinct_failures", summary.distinct.size()},
               {"random_roads", figures(summary.random)},
               {"searched_roads", figures(summary.OfStage(kSearchStage))},
               {"billboards", figures(summary.OfStage(kBillboardStage))},
               {"report", summary.report.string()}});
  return line;
}

Exit RunHarden(const Arguments& arguments) {
  const nn::DeviceScope device = UseDevice(arguments);
  HardenOptions options{.run = arguments.Text("run"),
                        .moved = arguments.Driver(""),
                        .folder = arguments.Text("out"),
                        .learning_rate = LearningRate(arguments),
                        .seed = arguments.Seed(),
                        .threads = arguments.Threads()};
  options.rounds = arguments.For("rounds").Integer("rounds", {1, 100}, options.rounds);
  options.frames =
      arguments.For("frames").Integer("frames", {1, 2e9}, static_cast<int>(options.frames));
  options.budget = arguments.GivenBudget().value_or(options.budget);
  const Hardening result = [&] {
    ProgressBar progress;
    options.on_progress = std::bind_front(&ProgressBar::Update, &progress);
    return Harden(options);
  }();
  if (arguments.json()) {
    PrintJson({{"model", result.model.string()},
               {"card", CardPathFor(result.model).string()},
               {"before", StageFigures(result.before)},
               {"after", StageFigures(result.after)},
               {"report", result.report.string()}});
  } else {
    PrintLine(result.verdict + ".\n");
    PrintLine(ToMarkdown(result.table));
    for (const std::string& note : result.notes) PrintLine(note);
    PrintLine(fmt::format("Model: {}\nReport: {}", result.model.string(), result.report.string()));
  }
  return Exit::kDone;
}

}  // namespace

Command HardenCommand() {
  return {"harden", "Retrain a copy of a run's model on its failures, and attack both afresh",
          Join({{RunArgument()},
                DriverFlags(),
                {{"out", "DIR",
                  "Gets hardened.onnx; unfinished work there is resumed (under skidpad-runs)"},
                 {"rounds", "N", "Of training, with a search for more failures between them (3)"},
                 {"frames", "N", "To learn from in each round (200000)"},
                 {"learning_rate", "R", "At its peak (0.0005)"},
                 {"budget", "BUDGET", "Of each search: simulations, or a time such as 90s (900)"},
                 SeedFlag(),
                 ThreadsFlag(),
                 DeviceFlag()}}),
          RunHarden};
}

}  // namespace skidpad::app
