#include "ray_engine.h"

#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <filesystem>
#include <nlohmann/json.hpp>

#include "skidpad/base/error.h"

namespace skidpad::app {
namespace {

constexpr std::string_view kRayRunner =
#include "ray_runner.py.inc"
    ;

std::string PythonForRay() {
  if (const char* chosen = std::getenv("SKIDPAD_PYTHON"); chosen != nullptr && *chosen != '\0')
    return chosen;
  // An environment's own, even where a batch job has not activated it.
  const auto beside = std::filesystem::read_symlink("/proc/self/exe").replace_filename("python3");
  return std::filesystem::exists(beside) ? beside.string() : "python3";
}

}  // namespace

RayEngine::RayEngine(const std::string& address, int cpus) {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
    throw std::system_error(errno, std::generic_category(), "cannot make a socket for Ray");
  std::array<std::string, 3> words{PythonForRay(), "-c", std::string(kRayRunner)};
  const std::array<char*, 4> command{words[0].data(), words[1].data(), words[2].data(), nullptr};
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDIN_FILENO);
  // Nothing that Ray prints is a result.
  posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
  const int error = posix_spawnp(&child_, command[0], &actions, nullptr, command.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  close(ends[1]);
  if (error != 0) {
    close(ends[0]);
    throw InputError(
        "--engine ray needs Python, and {} cannot be started: {}. Install Python, and Ray with "
        "'python3 -m pip install ray'; or set SKIDPAD_PYTHON to a Python that has Ray",
        words[0], std::generic_category().message(error));
  }
  socket_ = ends[0];
  try {
    Send({{"address", address}, {"cpus", cpus}});
    AwaitSuccess();
  } catch (...) {
    Stop();
    throw;
  }
}

void RayEngine::Run(std::span<const Task> tasks,
                    const std::function<void(double share_done)>& on_progress) {
  Json message = Json::object();
  for (const Task& task : tasks) message[task.name] = task.command;
  Send(message);
  for (std::size_t done = 1; done <= message.size(); ++done) {
    AwaitSuccess();
    on_progress(static_cast<double>(done) / static_cast<double>(message.size()));
  }
}

void RayEngine::Send(const Json& message) const {
  const std::string line = ToText(message) + '\n';
  for (std::string_view rest = line; !rest.empty();) {
    const ssize_t sent = send(socket_, rest.data(), rest.size(), MSG_NOSIGNAL);
    if (sent < 0 && errno != EINTR) return;  // The answer, or its absence, says why.
    if (sent > 0) rest.remove_prefix(static_cast<std::size_t>(sent));
  }
}

void RayEngine::AwaitSuccess() {
  std::size_t end = 0;
  while ((end = received_.find('\n')) == std::string::npos) {
    std::array<char, 4096> block{};
    const ssize_t size = read(socket_, block.data(), block.size());
    if (size > 0) {
      received_.append(block.data(), static_cast<std::size_t>(size));
    } else if (size == 0 || errno != EINTR) {
      throw std::runtime_error("Ray ended early. The same command resumes the study");
    }
  }
  const Json answer = ParseJson(received_.substr(0, end), "Ray");
  received_.erase(0, end + 1);
  if (!answer.contains("error")) return;
  const std::string message = answer.at("error");
  if (answer.at("bad_input")) throw InputError("{}", message);
  throw std::runtime_error(message);
}

// The runner takes the end of its input as the order to stop.
void RayEngine::Stop() {
  close(socket_);
  while (waitpid(child_, nullptr, 0) < 0 && errno == EINTR) {
  }
}

}  // namespace skidpad::app
