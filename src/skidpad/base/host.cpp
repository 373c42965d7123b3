#include "skidpad/base/host.h"

#include <stdexcept>
#include <utility>

namespace skidpad {
namespace {

thread_local const Host* current_host = nullptr;

}  // namespace

HostScope::HostScope(const Host* host) : outer_(std::exchange(current_host, host)) {}

HostScope::~HostScope() { current_host = outer_; }

const Host* CurrentHost() { return current_host; }

void StopIfInterrupted() {
  if (current_host != nullptr && current_host->interrupted) throw std::runtime_error("interrupted");
}

}  // namespace skidpad
