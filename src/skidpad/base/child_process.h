#pragma once

#include <optional>
#include <reproc++/reproc.hpp>
#include <string>
#include <vector>

#include "skidpad/base/json.h"

namespace skidpad {

// A process whose standard input is a socket that carries a line of JSON at a time, both ways.
// Nothing that it prints is a result, so its standard output goes to standard error.
class ChildProcess {
 public:
  // It takes the socket's end as the order to stop, and is killed after `grace`. Throws a
  // system_error if it cannot be started.
  ChildProcess(const std::vector<std::string>& words, reproc::milliseconds grace);
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;
  ~ChildProcess();

  // Does not fail: the next answer, or its absence, says what went wrong.
  void Send(const Json& message) const;
  // Nothing once the process has ended.
  std::optional<Json> Receive();

 private:
  reproc::process process_;
  int socket_ = -1;
  std::string received_;
};

// Replaces this process. Throws a system_error if it cannot.
[[noreturn]] void BecomeProcess(const std::vector<std::string>& words);

}  // namespace skidpad
