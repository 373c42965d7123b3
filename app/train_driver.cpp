#include "commands.h"
#include "console.h"
#include "skidpad/drivers/deepmaneuver_recipe.h"
#include "skidpad/drivers/training.h"

namespace skidpad::app {
namespace {

TrainingSummary TrainNew(const Arguments& arguments, TrainingOptions options) {
  const auto schooling =
      arguments.For("recipe").Choice<Schooling>("recipe", kSchoolingNames, Schooling::kSkidpad);
  const auto architecture =
      arguments.For("architecture")
          .Choice<Architecture>(
              "architecture", kArchitectureNames,
              schooling == Schooling::kSbft ? Architecture::kPilotnet : Architecture::kDave2);
  if (schooling == Schooling::kDeepManeuver) {
    if (architecture != Architecture::kDave2 || options.log || arguments.Has("device"))
      arguments.For("recipe").Reject("recipe", "is for dave2, on rendered frames and the CPU");
    // Each takes 64 kB of memory.
    options.frames = arguments.For("frames").Integer("frames", {1, 2e5}, kDeepManeuverFrames);
    options.epochs = arguments.For("epochs").Integer("epochs", {1, 1e4}, kDeepManeuverEpochs);
  }
  return TrainDriver(architecture, options, schooling);
}

TrainingSummary TrainOrAdapt(const Arguments& arguments, const TrainingOptions& options) {
  if (arguments.Has("epochs") && arguments.Text("recipe") != "deepmaneuver")
    arguments.For("epochs").Reject("epochs", "applies only with --recipe deepmaneuver");
  if (!arguments.Has("from")) {
    const auto reject = [&](std::string_view key) {
      if (arguments.Has(key)) arguments.For(key).Reject(key, "applies only with --from");
    };
    reject("card");
    std::ranges::for_each(DomainKeys(), reject);
    return TrainNew(arguments, options);
  }
  if (arguments.Has("architecture"))
    arguments.For("architecture").Reject("architecture", "--from keeps the model's own");
  if (arguments.Has("recipe")) arguments.For("recipe").Reject("recipe", "is for a new network");
  const Subject subject = LoadSubject({arguments.Text("from"), arguments.Text("card")});
  const std::string_view purpose = !options.log ? "for skidpad's world"
                                   : options.log_share == 1
                                       ? "on a driving log"
                                       : "for skidpad's world and on a driving log";
  return AdaptDriver(subject, TeacherFor(subject, subject.DomainWith(arguments.DomainLayers())),
                     purpose, options);
}

Exit RunTrainDriver(const Arguments& arguments) {
  const nn::DeviceScope device = UseDevice(arguments);
  TrainingOptions options{.out = arguments.For("out").Text("out"),
                          .learning_rate = LearningRate(arguments),
                          .seed = arguments.Seed(),
                          .threads = arguments.Threads()};
  options.frames =
      arguments.For("frames").Integer("frames", {1, 2e9}, static_cast<int>(options.frames));
  options.log_share = arguments.For("data_share").Number("data_share", kShare, options.log_share);
  options.CheckOut();
  options.log = GivenLog(arguments);
  if (!options.log && arguments.Has("data_share"))
    arguments.For("data_share").Reject("data_share", "applies only with --data");
  const TrainingSummary summary = [&] {
    ProgressBar progress;
    options.on_progress = [&](double share_done) { progress.Update(share_done); };
    return TrainOrAdapt(arguments, options);
  }();
  const std::string card = CardPathFor(options.out).string();
  if (arguments.json()) {
    PrintJson({{"model", options.out.string()},
               {"card", card},
               {"frames", summary.frames},
               {"logged_frames", options.log ? options.log->frames.size() : 0},
               {"steering_error_deg", summary.steering_error_deg}});
  } else {
    PrintLine(fmt::format("Wrote {} and {}. After {} frames the steering error is {:.2f}°.",
                          options.out.string(), card, summary.frames, summary.steering_error_deg));
  }
  return Exit::kDone;
}

}  // namespace

Command TrainDriverCommand() {
  return {"train driver", "Train a steering network in the simulator, or adapt your own to it",
          Join({{{"architecture", "NAME", "Of a new network: dave2 or pilotnet (dave2)"},
                 {"recipe", "NAME", "skidpad, deepmaneuver (5.3 GB of memory) or sbft (skidpad)"},
                 {"epochs", "N", "For deepmaneuver (100)"},
                 {"from", "MODEL", "An ONNX model to fine-tune a copy of"},
                 {"card", "FILE", "Its card, if that is not the .toml file beside it"},
                 {"out", "FILE", "The .onnx file to write; its card goes beside it"},
                 {"frames", "N", "How many frames to learn from (200000; 82193 for deepmaneuver)"},
                 {"learning_rate", "R", "At its peak (0.001; 0.002 for a new dave2)"},
                 {"data", "LOG", "A driving_log.csv, or its folder, to learn from as well"},
                 {"data_share", "S", "Of the frames that come from it (0.5)"},
                 MinRadiusFlag(),
                 SeedFlag(),
                 ThreadsFlag(),
                 DeviceFlag()},
                DomainFlagsWithout({"rules", "map_size", "risk", "oob_tolerance", "jitter"})}),
          RunTrainDriver};
}

}  // namespace skidpad::app
