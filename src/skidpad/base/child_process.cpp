#include "skidpad/base/child_process.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <nlohmann/json.hpp>

#include "skidpad/base/host.h"

namespace skidpad {

ChildProcess::ChildProcess(const std::vector<std::string>& words, reproc::milliseconds grace) {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
    throw std::system_error(errno, std::generic_category(), "cannot make a socket");
  socket_ = ends[0];
  reproc::options options;
  options.redirect.in.handle = ends[1];
  // A copy, because reproc closes in the child what it has redirected to another number.
  const int errors = fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
  options.redirect.out.handle = options.redirect.err.handle = errors;
  options.stop = {{reproc::stop::wait, grace}, {reproc::stop::kill, reproc::infinite}};
  const std::error_code error = process_.start(words, options);
  close(ends[1]);
  close(errors);
  if (!error) return;
  close(socket_);
  throw std::system_error(error, "cannot start " + words[0]);
}

ChildProcess::~ChildProcess() { close(socket_); }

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

void BecomeProcess(const std::vector<std::string>& words) {
  execvp(words[0].c_str(), const_cast<char* const*>(reproc::arguments(words).data()));
  const int error = errno;
  throw std::system_error(error, std::generic_category(), "cannot start " + words[0]);
}

}  // namespace skidpad
