#pragma once

#include <any>
#include <atomic>
#include <functional>
#include <map>
#include <string>
#include <string_view>

#include "skidpad/base/json.h"

namespace skidpad {

// The start of the name under which Python lends a driver or a network.
inline constexpr std::string_view kLentPrefix = "python:";

// A program, such as Python, that runs a command inside its own process. It takes the results, and
// lends objects where the command line would name files.
struct Host {
  std::atomic<bool> interrupted = false;
  std::function<void(const Json&)> take_result;
  std::multimap<std::string, std::any, std::less<>> loans;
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

// The host's loan of this type and name, or null. A simulator has the empty name.
template <class Loan>
const Loan* Lent(std::string_view name = {}) {
  if (CurrentHost() == nullptr) return nullptr;
  for (auto [loan, end] = CurrentHost()->loans.equal_range(name); loan != end; ++loan) {
    if (const auto* found = std::any_cast<Loan>(&loan->second)) return found;
  }
  return nullptr;
}

}  // namespace skidpad
