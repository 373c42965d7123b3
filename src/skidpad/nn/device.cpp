#include "skidpad/nn/device.h"

#include <ATen/Context.h>

#include "skidpad/base/error.h"

namespace skidpad::nn {
namespace {

thread_local std::string current_device = "cpu";

}  // namespace

void RequireCuda() {
  if (at::hasCUDA()) return;
  if (at::detail::getCUDAHooks().isBuilt())
    throw InputError("libtorch finds no GPU. Check nvidia-smi and CUDA_VISIBLE_DEVICES");
  throw InputError(
      "this skidpad was built with libtorch's CPU build. docs/reference/install.md says how to "
      "build it for a GPU");
}

DeviceScope::DeviceScope(std::string device)
    : outer_(std::exchange(current_device, std::move(device))) {}

DeviceScope::~DeviceScope() { current_device = std::move(outer_); }

const std::string& CurrentDevice() { return current_device; }

}  // namespace skidpad::nn
