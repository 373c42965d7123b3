#include "parking_commands.h"

#include "commands.h"
#include "console.h"
#include "skidpad/methods/parking/parking_search.h"

namespace skidpad::app {

std::vector<Command> ParkingCommands() {
  return {ParkingReplayCommand(), ParkingSearchCommand(), ParkingStudyCommand(),
          TrainParkingCommand()};
}

Flag AgentFlag() {
  return {"agent", "AGENT",
          "An ONNX, safetensors or Stable-Baselines3 .zip policy (parking, the bundled one)"};
}

Flag LogFlag() {
  return {
      "log", "LOG",
      "The agent's training log: JSON Lines, a folder of Indago's files, or none (the .log.jsonl "
      "file beside the agent, if there is one)"};
}

Flag CollisionsFlag() {
  return {"collisions", "NAME", "exact, or highway-env, which misses some corners (exact)"};
}

Flag MinProgressFlag() {
  return {"min_progress", "PERCENT", "A surrogate learns from the log from here on (50)"};
}

Flag RoundsFlag() {
  return {"rounds", "N",
          "The most generations or steps uphill for each test (100; 8 for mlp and cnn)"};
}

std::optional<int> RoundsOf(const Arguments& arguments) {
  if (!arguments.Has("rounds")) return std::nullopt;
  return arguments.For("rounds").Integer("rounds", {1, 1e6});
}

parking::Testbed TestbedOf(const Arguments& arguments) {
  parking::Testbed testbed =
      parking::LoadTestbed(arguments.Named(arguments.Text("agent", parking::kBundledAgent)),
                           arguments.Text("log"), CollisionsOf(arguments));
  PrintSkipped(testbed.log.skipped);
  return testbed;
}

parking::Collisions CollisionsOf(const Arguments& arguments) {
  return arguments.For("collisions")
      .Choice<parking::Collisions>("collisions", parking::kCollisionNames,
                                   parking::Collisions::kExact);
}

}  // namespace skidpad::app
