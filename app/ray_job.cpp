#include <unistd.h>

#include <nlohmann/json.hpp>
#include <thread>

#include "commands.h"
#include "ray_engine.h"
#include "sharing.h"
#include "skidpad/base/version.h"

namespace skidpad::app {
namespace {

// The worker holds standard input open. Once it is dead, Ray gives the job to another.
void EndWithTheWorker() {
  std::thread([] {
    char letter = 0;
    while (read(STDIN_FILENO, &letter, 1) < 0 && errno == EINTR) {
    }
    std::_Exit(static_cast<int>(Exit::kToolError));
  }).detach();
}

Exit RunRayJob(const Arguments& arguments) {
  EndWithTheWorker();
  const Json text = ParseJson(arguments.Text("order"), "order");
  const Fields order(
      text, "order",
      {"program_version", "command", "options", "directory", "folder", "inputs", "round", "job"});
  if (order.Text("program_version") != ProgramVersion()) {
    throw InputError("this node has skidpad {}, and the study needs {}", ProgramVersion(),
                     order.Text("program_version"));
  }
  if (!std::filesystem::is_directory(order.Text("folder")))
    throw InputError("{}: this node cannot see it. {}", order.Text("folder"), kSharedDiskAdvice);
  return RunRequest({order.Text("command"), order.Value("options"), order.Text("directory")},
                    {{"out", order.Value("folder")},
                     {"threads", 1},
                     {"inputs", order.Value("inputs")},
                     {"round", order.Value("round")},
                     {"job", order.Value("job")}});
}

}  // namespace

Command RayJobCommand() {
  return {std::string(kJobCommand),
          "",
          {{"order", "TEXT", "It is written by --engine ray", true}},
          RunRayJob};
}

}  // namespace skidpad::app
