#include "ray_engine.h"

#include <nlohmann/json.hpp>

#include "skidpad/base/error.h"
#include "skidpad/base/python.h"

namespace skidpad::app {
namespace {

constexpr std::string_view kRayRunner =
#include "ray_runner.py.inc"
    ;

}  // namespace

RayEngine::RayEngine(const std::string& address, int cpus)
    : runner_({FindPython().program, "-c", std::string(kRayRunner)}, std::chrono::minutes(1)) {
  runner_.Send({{"address", address}, {"cpus", cpus}});
  AwaitSuccess();
}

void RayEngine::Run(std::span<const Task> tasks,
                    const std::function<void(double share_done)>& on_progress) {
  Json message = Json::object();
  for (const Task& task : tasks) message[task.name] = task.command;
  runner_.Send(message);
  for (std::size_t done = 1; done <= message.size(); ++done) {
    AwaitSuccess();
    on_progress(static_cast<double>(done) / static_cast<double>(message.size()));
  }
}

void RayEngine::AwaitSuccess() {
  const std::optional<Json> answer = runner_.Receive();
  if (!answer) throw std::runtime_error("Ray ended early. The same command resumes the study");
  if (!answer->contains("error")) return;
  const std::string message = answer->at("error");
  if (answer->at("bad_input")) throw InputError("{}", message);
  throw std::runtime_error(message);
}

}  // namespace skidpad::app
