#pragma once

#include <span>
#include <vector>

namespace skidpad::nn {

// A convolution along lines, one for each channel. Its vectors run along them, so that few channels
// waste no lanes.
struct LineFilter {
  std::vector<int> taps;       // Offsets from an output's place, into all the input's lines.
  std::vector<float> weights;  // By tap and then output channel.
  std::vector<float> biases;
  float floor = 0;  // Of the outputs: 0 for a ReLU.
};

// A line's length is a multiple of this.
inline constexpr int kLineBlock = 48;

// Writes `mask.size()` outputs to each line, and 0 where the mask is 0. Lines lie `line_step`
// apart.
void RunLineFilter(const LineFilter& filter, const float* input, std::span<const float> mask,
                   int line_step, float* output);

}  // namespace skidpad::nn
