#include "commands.h"
#include "console.h"
#include "skidpad/base/escape.h"
#include "skidpad/methods/rebuilding/rebuilding.h"

namespace skidpad::app {
namespace {

Exit RunWorld(const Arguments& arguments) {
  const rebuilding::RebuiltWorld world = rebuilding::RebuildWorld(
      {arguments.Text("recording"), arguments.For("out").Text("out"), arguments.DomainLayers(),
       arguments.Threads(), StageProgress("Rebuilding")});
  PrintSkipped(world.skipped);
  constexpr std::size_t kShown = 8;
  std::ranges::for_each(std::span(world.splits).first(std::min(kShown, world.splits.size())),
                        PrintNote);
  if (world.splits.size() > kShown)
    PrintNote(fmt::format("The report lists {} more.", world.splits.size() - kShown));
  std::ranges::for_each(world.notes, PrintNote);
  if (arguments.json()) {
    PrintJson(ToJson(world));
    return Exit::kDone;
  }
  const Camera& camera = world.camera;
  PrintLine(fmt::format(
      "{:.0f} m of road, {:.1f} m wide with a lane of {:.1f} m, trusted to {:.1f} m from the "
      "recorded path.",
      world.length_m, world.layout.width_m, world.layout.lane_width_m, world.trusted_m));
  PrintLine(
      fmt::format("The camera is {:.2f} m high, with a pitch of {:.1f}° and a vertical field of "
                  "view of {:.1f}°.",
                  camera.height_m, Degrees(camera.pitch_rad), Degrees(camera.vertical_fov_rad)));
  PrintLine("Check the pictures in " + world.report().string());
  PrintLine(fmt::format("Then: skidpad test MODEL --world {}", ShellQuote(arguments.Text("out"))));
  return Exit::kDone;
}

}  // namespace

Command WorldCommand() {
  std::vector<Flag> camera;
  camera.reserve(kCameraKeys.size());
  for (const std::string_view key : kCameraKeys)
    camera.push_back(
        {std::string(key), "N", "This key of the recording's [camera], if you know it"});
  return {"world", "Rebuild a world from a recording, to drive in with --world",
          Join({{{"recording", "LOG",
                  "A Udacity log, a Donkeycar tub, the output of collect, or a video", true},
                 {"out", "DIR", "A new or empty folder"},
                 {"lane_width", "M",
                  "Of the recorded lane. It gives the scale where no speed is logged"},
                 ThreadsFlag()},
                camera}),
          RunWorld};
}

}  // namespace skidpad::app
