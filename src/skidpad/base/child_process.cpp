#include "skidpad/base/child_process.h"

#include <poll.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <nlohmann/json.hpp>
#include <system_error>

#include "skidpad/base/host.h"

namespace skidpad {
namespace {

std::vector<char*> ToArgv(std::vector<std::string>& words) {
  std::vector<char*> pointers(words.size() + 1);
  std::ranges::transform(words, pointers.begin(), [](std::string& word) { return word.data(); });
  return pointers;
}

}  // namespace

ChildProcess::ChildProcess(std::vector<std::string> words, std::chrono::milliseconds grace)
    : grace_(grace) {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
    throw std::system_error(errno, std::generic_category(), "cannot make a socket");
  socket_ = ends[0];
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
  const int error =
      posix_spawnp(&child_, words[0].c_str(), &actions, nullptr, ToArgv(words).data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  close(ends[1]);
  if (error == 0) return;
  close(socket_);
  throw std::system_error(error, std::generic_category(), "cannot start " + words[0]);
}

ChildProcess::~ChildProcess() {
  close(socket_);
  const auto deadline = std::chrono::steady_clock::now() + grace_;
  while (waitpid(child_, nullptr, WNOHANG) == 0) {
    if (std::chrono::steady_clock::now() > deadline) kill(child_, SIGKILL);
    usleep(2000);
  }
}

void ChildProcess::Send(const Json& message) const {
  const std::string line = ToText(message) + '\n';
  for (std::string_view rest = line; !rest.empty();) {
    const ssize_t sent = send(socket_, rest.data(), rest.size(), MSG_NOSIGNAL);
    if (sent < 0 && errno != EINTR) return;
    if (sent > 0) rest.remove_prefix(static_cast<std::size_t>(sent));
  }
}

std::optional<Json> ChildProcess::Receive() {
  std::size_t end = 0;
  while ((end = received_.find('\n')) == std::string::npos) {
    StopIfInterrupted();
    pollfd watch{socket_, POLLIN, 0};
    if (poll(&watch, 1, /*timeout=*/100) <= 0) continue;
    std::array<char, 16384> block{};
    const ssize_t size = read(socket_, block.data(), block.size());
    if (size == 0 || (size < 0 && errno != EINTR)) return std::nullopt;
    if (size > 0) received_.append(block.data(), static_cast<std::size_t>(size));
  }
  const std::string line = received_.substr(0, end);
  received_.erase(0, end + 1);
  return std::make_optional(ParseJson(line, "a process's answer"));
}

void BecomeProcess(std::vector<std::string> words) {
  execvp(words[0].c_str(), ToArgv(words).data());
  const int error = errno;
  throw std::system_error(error, std::generic_category(), "cannot start " + words[0]);
}

}  // namespace skidpad
