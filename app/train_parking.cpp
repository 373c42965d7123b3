#include "console.h"
#include "parking_commands.h"
#include "skidpad/drivers/parking_agent.h"
#include "skidpad/methods/parking/training.h"

namespace skidpad::app {
namespace {

using namespace parking;

Exit Train(const Arguments& arguments) {
  parking::TrainingOptions options{.out = arguments.For("out").Text("out"),
                                   .collisions = CollisionsOf(arguments),
                                   .seed = arguments.Seed()};
  options.algorithm =
      arguments.For("algorithm").Choice<Algorithm>("algorithm", kAlgorithmNames, options.algorithm);
  if (arguments.Has("steps")) options.steps = arguments.For("steps").Integer("steps", {1, 1e9});
  options.log_episodes =
      arguments.For("log_episodes")
          .Integer("log_episodes", {1, 1e7}, static_cast<int>(options.log_episodes));
  const parking::TrainingSummary summary = [&] {
    ProgressBar progress;
    options.on_progress = [&](double share_done) { progress.Update(share_done); };
    return TrainAgent(options);
  }();
  const std::string log = LogBeside(options.out).string();
  const double rate = static_cast<double>(summary.successes) / static_cast<double>(summary.trials);
  if (arguments.json()) {
    PrintJson({{"agent", options.out.string()},
               {"log", log},
               {"steps", summary.steps},
               {"episodes", summary.episodes},
               {"success_rate", rate}});
  } else {
    PrintLine(fmt::format(
        "Wrote {} and {}. After {} episodes the agent parks in {:.1f}% of {} random lots.",
        options.out.string(), log, summary.episodes, 100 * rate, summary.trials));
  }
  return Exit::kDone;
}

}  // namespace

Command TrainParkingCommand() {
  return {"train parking",
          "Train a parking agent, and write its training log",
          {{"algorithm", "NAME", "ppo, small-tqc, or tqc for Indago's recipe (ppo)"},
           {"out", "FILE", "The .onnx file to write; its .log.jsonl goes beside it"},
           {"steps", "N", "(8000000 for ppo, 100000 for small-tqc, 200000 for tqc)"},
           {"log_episodes", "N", "A longer log is thinned to this (10000)"},
           CollisionsFlag(),
           SeedFlag()},
          Train};
}

}  // namespace skidpad::app
