#include "console.h"
#include "parking_commands.h"
#include "skidpad/base/text.h"
#include "skidpad/methods/parking/episode_replay.h"

namespace skidpad::app {
namespace {

using namespace parking;

Json LineFor(const EpisodeRecord& record, const Episode& episode) {
  Json line{{"id", record.id}};
  if (!record.problem.empty()) {
    line.update({{"outcome", "invalid"}, {"message", record.problem}});
    for (const char* key : {"steps", "x", "y", "heading", "speed"}) line[key] = nullptr;
    return line;
  }
  const Motion& car = episode.path.back();
  line.update({{"outcome", NameOf(episode.ending, kEndingNames)},
               {"steps", episode.steps()},
               {"x", car.position_m.x},
               {"y", car.position_m.y},
               {"heading", car.heading_rad},
               {"speed", car.speed_mps}});
  return line;
}

std::string TextFor(const EpisodeRecord& record, const Episode& episode) {
  const std::string id = Excerpt(PlainText(record.id));
  if (!record.problem.empty()) return fmt::format("{}: invalid: {}", id, record.problem);
  const Motion& car = episode.path.back();
  return fmt::format("{}: {} after {} steps, at ({:.2f}, {:.2f}) m and {:.2f} m/s", id,
                     NameOf(episode.ending, kEndingNames), episode.steps(), car.position_m.x,
                     car.position_m.y, car.speed_mps);
}

Exit ReplayAll(const Arguments& arguments) {
  const bool json = arguments.json();
  ReplayEpisodes(
      arguments.Text("episodes"),
      {arguments.Named(arguments.Text("agent")),
       arguments.Has("collisions") ? std::optional(CollisionsOf(arguments)) : std::nullopt,
       arguments.Threads()},
      [&](const EpisodeRecord& record, const Episode& episode) {
        if (json) {
          PrintJson(LineFor(record, episode));
        } else {
          PrintLine(TextFor(record, episode));
        }
      });
  return Exit::kDone;
}

}  // namespace

Command ParkingReplayCommand() {
  return {"parking replay",
          "Run episodes: by --agent, or else by their recorded actions or the bundled agent",
          {{"episodes", "EPISODES",
            "A file or folder of configurations, or one such as '10#4#0.45#[7, 18]#(-7.94, 2.85)'",
            true},
           AgentFlag(),
           CollisionsFlag(),
           ThreadsFlag()},
          ReplayAll};
}

}  // namespace skidpad::app
