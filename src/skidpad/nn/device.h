#pragma once

#include <string>

namespace skidpad::nn {

// Throws an InputError unless libtorch is its GPU build and finds a GPU.
void RequireCuda();

// While it lives, the networks and trainers that this thread makes run on this device of torch's,
// such as "cuda". They stay there, whichever thread then uses them.
class DeviceScope {
 public:
  explicit DeviceScope(std::string device);
  DeviceScope(const DeviceScope&) = delete;
  DeviceScope& operator=(const DeviceScope&) = delete;
  ~DeviceScope();

 private:
  std::string outer_;
};

// "cpu" outside any scope. Only there are fused kernels used.
const std::string& CurrentDevice();

}  // namespace skidpad::nn
