#pragma once

// What the compiler, the program and the kernels of residual.h share.
//
// A value is stored pixel by pixel, with its channels padded to whole blocks. It starts some way
// into its buffer, behind zeros, so that offset 0 is the padding around the image.

#include <optional>

#include "skidpad/nn/chain.h"

namespace skidpad::nn {

struct ValueLayout {
  int rows = 1, columns = 1, channels = 1;

  [[nodiscard]] int blocks() const { return (channels + kChannelBlock - 1) / kChannelBlock; }
  [[nodiscard]] int step() const { return blocks() * kChannelBlock; }
  [[nodiscard]] int size() const { return kStart + rows * columns * step(); }
  [[nodiscard]] int At(int row, int column) const {
    const bool inside = row >= 0 && row < rows && column >= 0 && column < columns;
    return inside ? kStart + (row * columns + column) * step() : 0;
  }
  bool operator==(const ValueLayout&) const = default;

  static constexpr int kMaxChannels = 32768;
  static constexpr int kStart = kMaxChannels;
};

// For each of some output pixels, the input pixels that it is made from.
struct Windows {
  int taps = 0;
  std::vector<int> targets;
  std::vector<int> sources;  // [target][tap]
};

// Each output channel is a weighted sum over a window's pixels and their first `depth` channels.
struct Product {
  Windows windows;
  int depth = 0;
  int blocks = 0;
  AlignedFloats weights;  // [block][tap][depth][channel in block]
  AlignedFloats biases;

  [[nodiscard]] std::size_t WeightIndex(int channel, int tap, int input_channel) const {
    const std::size_t row =
        (static_cast<std::size_t>(channel / kChannelBlock) * windows.taps + tap);
    return (row * depth + input_channel) * kChannelBlock + channel % kChannelBlock;
  }
};

struct ResidualLayer {
  enum class Kind { kConv, kMaxPool, kAverage };

  Kind kind = Kind::kConv;
  // Value 0 is the network's input, and value i + 1 the output of layer i.
  std::size_t input = 0;
  std::optional<std::size_t> shortcut;  // Added to a convolution before its ReLU.
  bool relu = false;
  int kernel = 1, stride = 1, pad = 0;
  Product product;  // A pool has only its windows.
};

struct ResidualNetwork {
  std::vector<ValueLayout> values;
  std::vector<ResidualLayer> layers;
};

std::unique_ptr<Program> MakeResidualProgram(ResidualNetwork network);

// `addend` may be null, or `output` itself. With `active`, a ReLU follows, and `active` records
// where it let a value through. Both are laid out like the output.
void RunProduct(const Product& product, const float* input, const float* addend, float* output,
                std::int8_t* active);

// `winners` gets the tap that each value came from.
void RunMaxPool(const Windows& windows, int channels, const float* input, float* output,
                std::int8_t* winners);

}  // namespace skidpad::nn
