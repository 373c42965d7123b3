#pragma once

// Small steering networks are chains of convolutions, pools and dense layers. At batch size one,
// torch spends most of its time around them, so they get fused kernels with packed weights.
//
// Each output channel is one running sum in a fixed order, so the vector width does not change
// the result on any processor that has fused multiply-add.

#include <algorithm>
#include <memory>
#include <vector>

#include "skidpad/base/aligned.h"
#include "skidpad/base/image.h"
#include "skidpad/nn/network.h"

namespace skidpad::nn {

// Channels are stored last, padded to a multiple of this.
inline constexpr int kChannelBlock = 16;
// Weights are packed in panels of this many output channels: [panel][tap][channel].
inline constexpr int kPanelChannels = 64;

// Where a layer finds its input in the buffer before it.
struct Grid {
  int start = 0;
  int rows = 1, columns = 1, channels = 1;
  int row_step = 0, column_step = 0, channel_step = 0;

  [[nodiscard]] int At(int row, int column, int channel) const {
    return start + row * row_step + column * column_step + channel * channel_step;
  }
};

struct ChainLayer {
  enum class Kind { kConv, kDense, kMaxPool };
  enum class Activation { kNone, kRelu, kLeakyRelu, kElu, kTanh, kSigmoid };

  Kind kind = Kind::kConv;
  Grid input;  // Unused by a dense layer, whose taps say it all.
  int kernel_rows = 1, kernel_columns = 1;
  int row_stride = 1, column_stride = 1;
  int pad_top = 0, pad_left = 0;
  // A padded convolution first copies its input inside a border of zeros, as scale * x + shift.
  bool padded = false;
  std::vector<float> input_scales, input_shifts;  // By channel.

  int rows = 1, columns = 1, channels = 1;  // Of the output.
  std::vector<int> taps;                    // Offsets from a window's first value.
  AlignedFloats weights;             // [tap][channel] until the chain is finished, and then packed.
  AlignedFloats transposed_weights;  // [channel][padded tap], for gradients.
  std::vector<float> biases;
  Activation activation = Activation::kNone;
  float alpha = 0;

  PixelWindow needed;  // The output pixels that reach the network's output.

  [[nodiscard]] int padded_channels() const {
    return (channels + kChannelBlock - 1) / kChannelBlock * kChannelBlock;
  }
  [[nodiscard]] int padded_taps() const {
    return (static_cast<int>(taps.size()) + kChannelBlock - 1) / kChannelBlock * kChannelBlock;
  }
  [[nodiscard]] Grid Output() const {
    return {0, rows, columns, channels, columns * padded_channels(), padded_channels(), 1};
  }
  // The input pixels under some output pixels, without the padding.
  [[nodiscard]] PixelWindow Reads(const PixelWindow& pixels) const {
    return {std::max(pixels.left * column_stride - pad_left, 0),
            std::max(pixels.top * row_stride - pad_top, 0),
            std::min((pixels.right - 1) * column_stride - pad_left + kernel_columns, input.columns),
            std::min((pixels.bottom - 1) * row_stride - pad_top + kernel_rows, input.rows)};
  }
};

struct Chain {
  std::size_t input_size = 0;
  std::vector<ChainLayer> layers;
  // Each output value is `scale * last_buffer[offset] + shift`.
  std::vector<int> output_offsets;
  std::vector<float> output_scales, output_shifts;
};

std::unique_ptr<Program> MakeChainProgram(Chain chain);

}  // namespace skidpad::nn
