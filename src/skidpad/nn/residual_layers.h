// What the compiler of residual.h hands to its program.
#pragma once

#include <optional>

#include "skidpad/nn/network.h"

namespace skidpad::nn {

struct ResidualLayer {
  enum class Kind { kConv, kMaxPool, kAverage };
  Kind kind = Kind::kConv;
  // Value 0 is the network's input, and value i + 1 the output of layer i.
  std::size_t input = 0;
  std::optional<std::size_t> shortcut;  // Added to a convolution before its ReLU.
  bool relu = false;
  std::int64_t kernel = 1, stride = 1, pad = 0;
  std::vector<float> weights, biases;
};

// Each value is 1xCxHxW.
std::unique_ptr<Program> MakeResidualProgram(const std::vector<Shape>& values,
                                             std::vector<ResidualLayer> layers);

}  // namespace skidpad::nn
