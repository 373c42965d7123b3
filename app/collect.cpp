#include "commands.h"
#include "console.h"
#include "skidpad/drivers/collection.h"
#include "skidpad/drivers/driving_log.h"

namespace skidpad::app {
namespace {

Exit RunCollect(const Arguments& arguments) {
  // Without a model it is the camera of Udacity's simulator.
  CollectionOptions options{.out = arguments.For("out").Text("out"),
                            .view = {{.width = 320, .height = 160}},
                            .side_cameras = !arguments.Switch("no_side_cameras"),
                            .seed = arguments.Seed(),
                            .threads = arguments.Threads()};
  options.frames =
      arguments.For("frames").Integer("frames", {1, 1e7}, static_cast<int>(options.frames));
  options.every = arguments.For("every").Integer("every", {1, 1000}, options.every);
  Domain domain = NewDomain({.jitter = 1}, arguments.DomainLayers());
  std::optional<View> models_view;
  if (arguments.Has("driver")) {
    const Subject subject = LoadSubject(arguments.Driver());
    models_view = subject.new_driver()->view();
    if (!models_view) arguments.For("driver").Reject("driver", "has no camera");
    options.view = *models_view;
    options.rate_hz = subject.new_driver()->rate_hz();
    domain = subject.DomainWith(arguments.DomainLayers());
  }
  Camera& camera = options.view.camera;
  for (const Fields& layer : arguments.DomainLayers()) ReadCamera(layer, camera, options.rate_hz);
  if (!models_view || models_view->camera.Whole() != camera.Whole())
    options.view.window = camera.Whole();

  const std::size_t drives = [&] {
    ProgressBar progress;
    options.on_progress = [&](double share_done) { progress.Update(share_done); };
    return CollectFrames(domain, options);
  }();
  const std::string log = (options.out / kDrivingLogName).string();
  if (arguments.json()) {
    PrintJson({{"log", log}, {"frames", options.frames}, {"drives", drives}});
  } else {
    PrintLine(fmt::format("Wrote {}: {} frames of {}x{}, from {} drives.", log, options.frames,
                          camera.width, camera.height, drives));
  }
  return Exit::kDone;
}

}  // namespace

Command CollectCommand() {
  std::vector<Flag> camera;
  camera.reserve(kCameraKeys.size());
  for (const std::string_view key : kCameraKeys)
    camera.push_back({std::string(key), "N", "Overrides this key of the card's [camera]"});
  return {"collect",
          "Write labelled frames as Udacity's driving_log.csv, for a model's camera or any other",
          Join({DriverFlags(/*positional=*/true),
                {{"out", "DIR", "A new or empty folder"},
                 {"frames", "N", "Rows of the log (20000)"},
                 {"every", "N", "Keep every Nth step of a drive; 1 for a model with memory (5)"},
                 {"no_side_cameras", "", "Leave the left and right images out"},
                 MinRadiusFlag(),
                 SeedFlag(),
                 ThreadsFlag()},
                camera,
                DomainFlagsWithout({"rules", "map_size", "risk", "oob_tolerance"})}),
          RunCollect};
}

}  // namespace skidpad::app
