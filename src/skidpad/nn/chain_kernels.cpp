#include "skidpad/nn/chain_kernels.h"

#include <algorithm>
#include <array>
#include <limits>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "skidpad/nn/chain_kernels.cpp"
#include <hwy/foreach_target.h>

#include <hwy/contrib/math/math-inl.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace skidpad::nn::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
constexpr hn::ScalableTag<float> kFloats;
constexpr int kLanes = static_cast<int>(hn::MaxLanes(kFloats));
using Floats = hn::Vec<decltype(kFloats)>;

// How many sums fit in registers beside the operands.
constexpr int kSums = HWY_TARGET <= HWY_AVX3 || HWY_ARCH_ARM_A64 ? 24 : 12;
constexpr int kMaxVectors = kSums == 24 ? 4 : 3;

// NaN passes through every one of these, so that a broken model is noticed.
HWY_INLINE Floats Activate(const ChainLayer& layer, Floats x) {
  const Floats zero = hn::Zero(kFloats);
  const Floats one = hn::Set(kFloats, 1);
  const Floats alpha = hn::Set(kFloats, layer.alpha);
  switch (layer.activation) {
    case ChainLayer::Activation::kNone:
      break;
    case ChainLayer::Activation::kRelu:
      return hn::IfThenZeroElse(x < zero, x);
    case ChainLayer::Activation::kLeakyRelu:
      return hn::IfThenElse(x < zero, x * alpha, x);
    case ChainLayer::Activation::kElu:
      return hn::IfThenElse(x < zero, alpha * (hn::Exp(kFloats, hn::Min(x, zero)) - one), x);
    case ChainLayer::Activation::kTanh:
      return hn::IfThenElse(hn::IsNaN(x), x, hn::Tanh(kFloats, x));
    case ChainLayer::Activation::kSigmoid:
      return hn::IfThenElse(
          hn::IsNaN(x), x, one / (one + hn::Exp(kFloats, hn::Min(zero - x, hn::Set(kFloats, 80)))));
  }
  return x;
}

// Sums `kVectors` vectors of channels from `channel` on, for `kPixels` pixels at a time.
template <int kPixels, int kVectors>
HWY_NOINLINE void Convolve(const ChainLayer& layer, const Grid& grid, int channel,
                           const float* input, float* output) {
  const int panel = channel / kPanelChannels * kPanelChannels;
  const int panel_width = std::min(kPanelChannels, layer.padded_channels() - panel);
  const float* const first_weights =
      layer.weights.data() + panel * std::ssize(layer.taps) + (channel - panel);
  const Grid target = layer.Output();
  const PixelWindow& needed = layer.needed;

  int row = needed.top;
  int column = needed.left;
  while (row < needed.bottom) {
    std::array<const float*, kPixels> windows{};
    std::array<float*, kPixels> results{};
    for (int p = 0; p < kPixels; ++p) {
      // Past the end, the last row is computed again.
      const int y = std::min(row, needed.bottom - 1);
      windows[p] = input + grid.At(y * layer.row_stride, column * layer.column_stride, 0);
      results[p] = output + target.At(y, column, channel);
      if (++column == needed.right) {
        column = needed.left;
        ++row;
      }
    }

    std::array<std::array<Floats, kVectors>, kPixels> sums;
    HWY_UNROLL(8)
    for (int p = 0; p < kPixels; ++p) {
      HWY_UNROLL(4)
      for (int v = 0; v < kVectors; ++v)
        sums[p][v] = hn::LoadU(kFloats, &layer.biases[channel + v * kLanes]);
    }
    const float* weights = first_weights;
    for (const std::ptrdiff_t tap : layer.taps) {
      HWY_UNROLL(8)
      for (int p = 0; p < kPixels; ++p) {
        const Floats value = hn::Set(kFloats, windows[p][tap]);
        HWY_UNROLL(4)
        for (std::ptrdiff_t v = 0; v < kVectors; ++v)
          sums[p][v] = hn::MulAdd(value, hn::LoadU(kFloats, weights + v * kLanes), sums[p][v]);
      }
      weights += panel_width;
    }
    HWY_UNROLL(8)
    for (int p = 0; p < kPixels; ++p) {
      HWY_UNROLL(4)
      for (std::ptrdiff_t v = 0; v < kVectors; ++v)
        hn::StoreU(sums[p][v], kFloats, results[p] + v * kLanes);
    }
  }
}

template <int kVectors>
void ConvolveChannels(const ChainLayer& layer, const Grid& grid, int channel, const float* input,
                      float* output) {
  if (layer.needed.width() * layer.needed.height() <= 2) {
    Convolve<1, kVectors>(layer, grid, channel, input, output);
  } else {
    Convolve<std::min(8, kSums / kVectors), kVectors>(layer, grid, channel, input, output);
  }
}

void ConvolveAll(const ChainLayer& layer, const Grid& grid, const float* input, float* output) {
  for (int channel = 0; channel < layer.channels;) {
    const int in_panel =
        std::min(layer.channels - channel, kPanelChannels - channel % kPanelChannels);
    const int vectors = std::min((in_panel + kLanes - 1) / kLanes, kMaxVectors);
    if (vectors == 1) ConvolveChannels<1>(layer, grid, channel, input, output);
    if (vectors == 2) ConvolveChannels<2>(layer, grid, channel, input, output);
    if (vectors == 3) ConvolveChannels<3>(layer, grid, channel, input, output);
    if (vectors == 4) ConvolveChannels<kMaxVectors>(layer, grid, channel, input, output);
    channel += vectors * kLanes;
  }
}

void Pool(const ChainLayer& layer, const Grid& grid, const float* input, float* output) {
  const Grid target = layer.Output();
  for (int row = layer.needed.top; row < layer.needed.bottom; ++row) {
    for (int column = layer.needed.left; column < layer.needed.right; ++column) {
      const PixelWindow window = layer.Reads({column, row, column + 1, row + 1});
      for (int channel = 0; channel < layer.channels; channel += kLanes) {
        Floats most = hn::Set(kFloats, -std::numeric_limits<float>::infinity());
        for (int y = window.top; y < window.bottom; ++y) {
          for (int x = window.left; x < window.right; ++x) {
            const Floats value = hn::LoadU(kFloats, input + grid.At(y, x, channel));
            most = hn::IfThenElse(hn::Or(value > most, hn::IsNaN(value)), value, most);
          }
        }
        hn::StoreU(most, kFloats, output + target.At(row, column, channel));
      }
    }
  }
}

}  // namespace

void RunLayerKernel(const ChainLayer& layer, const Grid& grid, const float* input, float* output) {
  if (layer.kind == ChainLayer::Kind::kMaxPool) {
    Pool(layer, grid, input, output);
  } else {
    ConvolveAll(layer, grid, input, output);
  }
  if (layer.activation == ChainLayer::Activation::kNone) return;
  const Grid target = layer.Output();
  for (int row = layer.needed.top; row < layer.needed.bottom; ++row) {
    for (int column = layer.needed.left; column < layer.needed.right; ++column) {
      for (int channel = 0; channel < layer.channels; channel += kLanes) {
        float* values = output + target.At(row, column, channel);
        hn::StoreU(Activate(layer, hn::LoadU(kFloats, values)), kFloats, values);
      }
    }
  }
}

}  // namespace skidpad::nn::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace skidpad::nn {

HWY_EXPORT(RunLayerKernel);

void RunLayer(const ChainLayer& layer, const Grid& grid, const float* input, float* output) {
  HWY_DYNAMIC_DISPATCH(RunLayerKernel)(layer, grid, input, output);
}

}  // namespace skidpad::nn
#endif
