#include "commands.h"
#include "console.h"
#include "skidpad/drivers/training.h"

namespace skidpad::app {
namespace {

Exit RunTrainDriver(const Arguments& arguments) {
  TrainingOptions options{
      .architecture =
          arguments.For("architecture")
              .Choice<Architecture>("architecture", kArchitectureNames, Architecture::kDave2),
      .out = arguments.For("out").Text("out"),
      .frames = arguments.For("frames").Integer("frames", {1, 2e9},
                                                static_cast<int>(TrainingOptions().frames)),
      .seed = arguments.Seed(),
      .threads = arguments.Threads()};
  const TrainingSummary summary = [&] {
    ProgressBar progress;
    options.on_progress = [&](double share_done) { progress.Update(share_done); };
    return TrainDriver(options);
  }();
  const std::string card = CardPathFor(options.out).string();
  if (arguments.json()) {
    PrintJson({{"model", options.out.string()},
               {"card", card},
               {"frames", summary.frames},
               {"steering_error_deg", summary.steering_error_deg}});
  } else {
    PrintLine(fmt::format("Wrote {} and {}. After {} frames the steering error is {:.2f}°.",
                          options.out.string(), card, summary.frames, summary.steering_error_deg));
  }
  return Exit::kDone;
}

}  // namespace

Command TrainDriverCommand() {
  return {"train driver",
          "Train a steering network in the simulator",
          {{"architecture", "NAME", "dave2 or pilotnet (dave2)"},
           {"out", "FILE", "The .onnx file to write; its card goes beside it"},
           {"frames", "N", "How many frames to learn from (200000)"},
           SeedFlag(),
           ThreadsFlag()},
          RunTrainDriver};
}

}  // namespace skidpad::app
