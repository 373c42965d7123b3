#pragma once

#include <atomic>
#include <functional>
#include <string>
#include <string_view>

#include "skidpad/base/json.h"

namespace skidpad {

// A Python, and the folder that holds skidpad's package if that Python would not find it.
struct PythonHome {
  std::string program;
  std::string packages;
};

// The Python in whose process skidpad runs.
struct Host {
  std::atomic<bool> interrupted = false;
  std::function<void(const Json&)> take_result;
  PythonHome python;
};

// Makes `host` this thread's for a while. ParallelFor passes it on to its helpers.
class HostScope {
 public:
  explicit HostScope(const Host* host);
  HostScope(const HostScope&) = delete;
  HostScope& operator=(const HostScope&) = delete;
  ~HostScope();

 private:
  const Host* outer_;
};

// Null on the command line.
const Host* CurrentHost();

// Throws once the host is interrupted. Long loops call it.
void StopIfInterrupted();

}  // namespace skidpad
