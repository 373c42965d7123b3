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

bool FusesRelu(const ChainLayer& layer) {
  return layer.kind == ChainLayer::Kind::kConv && layer.activation == ChainLayer::Activation::kRelu;
}

// A dense layer waits for memory, so it skips the weights of inputs that a ReLU has made zero.
void Multiply(const ChainLayer& layer, const float* input, float* output) {
  thread_local std::vector<int> live;
  live.resize(layer.taps.size());
  std::size_t count = 0;
  for (int i = 0; i < std::ssize(layer.taps); ++i) {
    live[count] = i;
    count += input[layer.taps[i]] != 0 ? 1 : 0;
  }
  const auto sum = [&]<int kVectors>(int channel) HWY_ATTR {
    const int panel = channel / kPanelChannels * kPanelChannels;
    const std::ptrdiff_t panel_width = std::min(kPanelChannels, layer.padded_channels() - panel);
    const float* weights =
        layer.weights.data() + panel * std::ssize(layer.taps) + (channel - panel);
    std::array<Floats, kVectors> sums;
    for (int v = 0; v < kVectors; ++v)
      sums[v] = hn::LoadU(kFloats, &layer.biases[channel + v * kLanes]);
    for (const int i : std::span(live).first(count)) {
      const Floats value = hn::Set(kFloats, input[layer.taps[i]]);
      HWY_UNROLL(4)
      for (int v = 0; v < kVectors; ++v)
        sums[v] =
            hn::MulAdd(value, hn::LoadU(kFloats, weights + i * panel_width + v * kLanes), sums[v]);
    }
    for (int v = 0; v < kVectors; ++v) hn::StoreU(sums[v], kFloats, output + channel + v * kLanes);
  };
  int channel = 0;
  for (; channel + 4 * kLanes <= layer.padded_channels(); channel += 4 * kLanes)
    sum.template operator()<4>(channel);
  for (; channel < layer.channels; channel += kLanes) sum.template operator()<1>(channel);
}

// Sums `kVectors` vectors of channels from `channel` on, for `kPixels` pixels at a time.
template <int kPixels, int kVectors>
HWY_NOINLINE void Convolve(const LayerPart& part, int channel, float* output) {
  const auto& [layer, pixels, grid, input] = part;
  const int panel = channel / kPanelChannels * kPanelChannels;
  const int panel_width = std::min(kPanelChannels, layer.padded_channels() - panel);
  const float* const first_weights =
      layer.weights.data() + panel * std::ssize(layer.taps) + (channel - panel);
  const Grid target = layer.Output();

  // A ReLU is applied on the way out.
  const Floats floor =
      hn::Set(kFloats, FusesRelu(layer) ? 0 : -std::numeric_limits<float>::infinity());

  const std::span<const int> taps = layer.taps;
  const float* const biases = &layer.biases[channel];
  const PixelWindow all = pixels;
  const std::ptrdiff_t input_step = std::ptrdiff_t{grid.column_step} * layer.column_stride;
  const std::ptrdiff_t input_row_step = std::ptrdiff_t{grid.row_step} * layer.row_stride;
  std::ptrdiff_t window = grid.At(all.top * layer.row_stride, all.left * layer.column_stride, 0);
  std::ptrdiff_t result = target.At(all.top, all.left, channel);
  const float* const source = input;
  int in_row = all.width();
  for (int left = all.width() * all.height(); left > 0; left -= kPixels) {
    std::array<const float*, kPixels> windows;
    std::array<float*, kPixels> results;
    HWY_UNROLL(8)
    for (int p = 0; p < kPixels; ++p) {
      windows[p] = source + window;
      results[p] = output + result;
      if (left - p <= 1) continue;  // Past the end, the last pixel is computed again.
      window += input_step;
      result += target.column_step;
      if (--in_row > 0) continue;
      in_row = all.width();
      window += input_row_step - in_row * input_step;
      result += target.row_step - in_row * target.column_step;
    }

    std::array<std::array<Floats, kVectors>, kPixels> sums;
    HWY_UNROLL(8)
    for (int p = 0; p < kPixels; ++p) {
      HWY_UNROLL(4)
      for (int v = 0; v < kVectors; ++v)
        sums[p][v] = hn::LoadU(kFloats, biases + std::ptrdiff_t{v} * kLanes);
    }
    const float* weights = first_weights;
    for (const std::ptrdiff_t tap : taps) {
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
        hn::StoreU(hn::IfThenZeroElse(sums[p][v] < floor, sums[p][v]), kFloats,
                   results[p] + v * kLanes);
    }
  }
}

template <int kVectors>
void ConvolveChannels(const LayerPart& part, int channel, float* output) {
  const auto& [layer, pixels, grid, input] = part;
  if (pixels.width() * pixels.height() <= 2) {
    Convolve<2, kVectors>(part, channel, output);
  } else {
    Convolve<std::min(8, kSums / kVectors), kVectors>(part, channel, output);
  }
}

void ConvolveAll(const LayerPart& part, float* output) {
  const auto& [layer, pixels, grid, input] = part;
  for (int channel = 0; channel < layer.channels;) {
    const int in_panel =
        std::min(layer.channels - channel, kPanelChannels - channel % kPanelChannels);
    const int vectors = std::min((in_panel + kLanes - 1) / kLanes, kMaxVectors);
    if (vectors == 1) ConvolveChannels<1>(part, channel, output);
    if (vectors == 2) ConvolveChannels<2>(part, channel, output);
    if (vectors == 3) ConvolveChannels<3>(part, channel, output);
    if (vectors == 4) ConvolveChannels<kMaxVectors>(part, channel, output);
    channel += vectors * kLanes;
  }
}

HWY_INLINE Floats Larger(Floats most, Floats value) {
  return hn::IfThenElse(hn::Or(value > most, hn::IsNaN(value)), value, most);
}

HWY_INLINE Floats Largest(const LayerPart& part, const PixelWindow& window, int channel) {
  Floats most = hn::Set(kFloats, -std::numeric_limits<float>::infinity());
  for (int y = window.top; y < window.bottom; ++y) {
    for (int x = window.left; x < window.right; ++x)
      most = Larger(most, hn::LoadU(kFloats, part.input + part.grid.At(y, x, channel)));
  }
  return most;
}

// At an edge, one row or column is read twice.
void PoolTwoByTwo(const LayerPart& part, float* output) {
  const auto [layer, pixels, grid, input] = part;
  const Grid target = layer.Output();
  const int stride = layer.column_stride;
  const int pad = layer.pad_left;
  for (int row = pixels.top; row < pixels.bottom; ++row) {
    const PixelWindow band = layer.Reads({0, row, 1, row + 1});
    const float* upper = input + grid.At(band.top, 0, 0);
    const float* lower = input + grid.At(band.bottom - 1, 0, 0);
    for (int channel = 0; channel < target.channels; channel += kLanes) {
      for (int column = pixels.left; column < pixels.right; ++column) {
        const int left = std::max(column * stride - pad, 0) * grid.column_step + channel;
        const int right =
            std::min(column * stride - pad + 1, grid.columns - 1) * grid.column_step + channel;
        const std::array four{hn::LoadU(kFloats, upper + left), hn::LoadU(kFloats, upper + right),
                              hn::LoadU(kFloats, lower + left), hn::LoadU(kFloats, lower + right)};
        const bool are_numbers = hn::AllFalse(
            kFloats, hn::Or(hn::IsEitherNaN(four[0], four[1]), hn::IsEitherNaN(four[2], four[3])));
        hn::StoreU(HWY_LIKELY(are_numbers)
                       ? hn::Max(hn::Max(four[3], four[2]), hn::Max(four[1], four[0]))
                       : Larger(Larger(four[0], four[1]), Larger(four[2], four[3])),
                   kFloats, output + target.At(row, column, channel));
      }
    }
  }
}

void Pool(const LayerPart& part, float* output) {
  const auto& [layer, pixels, grid, input] = part;
  const PixelWindow first = layer.Reads({0, 0, 1, 1});
  const PixelWindow last =
      layer.Reads({layer.columns - 1, layer.rows - 1, layer.columns, layer.rows});
  if (layer.kernel_rows == 2 && layer.kernel_columns == 2 &&
      std::min({first.width(), first.height(), last.width(), last.height()}) > 0) {
    PoolTwoByTwo(part, output);
    return;
  }
  const Grid target = layer.Output();
  for (int row = pixels.top; row < pixels.bottom; ++row) {
    for (int column = pixels.left; column < pixels.right; ++column) {
      const PixelWindow window = layer.Reads({column, row, column + 1, row + 1});
      for (int channel = 0; channel < layer.channels; channel += kLanes) {
        hn::StoreU(Largest(part, window, channel), kFloats,
                   output + target.At(row, column, channel));
      }
    }
  }
}

// The gradient before the activation, from the activation's own output.
HWY_INLINE Floats BackActivate(const ChainLayer& layer, Floats y, Floats gradient) {
  const Floats one = hn::Set(kFloats, 1);
  const auto positive = y > hn::Zero(kFloats);
  switch (layer.activation) {
    case ChainLayer::Activation::kNone:
      break;
    case ChainLayer::Activation::kRelu:
      return hn::IfThenElseZero(positive, gradient);
    case ChainLayer::Activation::kLeakyRelu:
      return hn::IfThenElse(positive, gradient, gradient * hn::Set(kFloats, layer.alpha));
    case ChainLayer::Activation::kElu:
      return hn::IfThenElse(positive, gradient, gradient * (y + hn::Set(kFloats, layer.alpha)));
    case ChainLayer::Activation::kTanh:
      return gradient * (one - y * y);
    case ChainLayer::Activation::kSigmoid:
      return gradient * y * (one - y);
  }
  return gradient;
}

// The first of the largest values in a window gets the gradient, as in torch.
void BackPool(const LayerPart& part, int row, int column, const float* gradient,
              float* input_gradient) {
  const PixelWindow window = part.layer.Reads({column, row, column + 1, row + 1});
  for (int channel = 0; channel < part.layer.channels; channel += kLanes) {
    Floats left = hn::LoadU(kFloats, gradient + channel);
    if (hn::AllTrue(kFloats, left == hn::Zero(kFloats))) continue;
    const Floats most = Largest(part, window, channel);
    for (int y = window.top; y < window.bottom; ++y) {
      for (int x = window.left; x < window.right; ++x) {
        const int at = part.grid.At(y, x, channel);
        const auto wins = hn::LoadU(kFloats, part.input + at) == most;
        hn::StoreU(hn::LoadU(kFloats, input_gradient + at) + hn::IfThenElseZero(wins, left),
                   kFloats, input_gradient + at);
        left = hn::IfThenZeroElse(wins, left);
      }
    }
  }
}

// Sums the rows of the transposed weights for the channels in `live`, from `tap` on.
template <int kVectors>
HWY_INLINE void SumTaps(const ChainLayer& layer, std::span<const int> live, const float* gradient,
                        int tap, float* by_tap) {
  std::array<Floats, kVectors> sums;
  sums.fill(hn::Zero(kFloats));
  const std::ptrdiff_t width = layer.padded_taps();
  for (const int channel : live) {
    const float* weights = layer.transposed_weights.data() + channel * width + tap;
    HWY_UNROLL(8)
    for (int v = 0; v < kVectors; ++v)
      sums[v] = hn::MulAdd(hn::Set(kFloats, gradient[channel]),
                           hn::LoadU(kFloats, weights + v * kLanes), sums[v]);
  }
  HWY_UNROLL(8)
  for (int v = 0; v < kVectors; ++v) hn::StoreU(sums[v], kFloats, by_tap + tap + v * kLanes);
}

// The taps come in runs of `run` neighbours.
void BackConvolve(const ChainLayer& layer, int run, const float* gradient, std::span<int> live,
                  float* by_tap, float* window_gradient) {
  // After a ReLU and a pool, most channels carry no gradient.
  constexpr hn::RebindToSigned<decltype(kFloats)> kInts;
  std::size_t count = 0;
  for (int channel = 0; channel < layer.channels; channel += kLanes) {
    const auto carries =
        hn::And(hn::LoadU(kFloats, gradient + channel) != hn::Zero(kFloats),
                hn::FirstN(kFloats, static_cast<std::size_t>(layer.channels - channel)));
    count += hn::CompressStore(hn::Iota(kInts, channel), hn::RebindMask(kInts, carries), kInts,
                               &live[count]);
  }
  if (count == 0) return;
  int tap = 0;
  for (; tap + 8 * kLanes <= layer.padded_taps(); tap += 8 * kLanes)
    SumTaps<8>(layer, live.first(count), gradient, tap, by_tap);
  for (; tap + 2 * kLanes <= layer.padded_taps(); tap += 2 * kLanes)
    SumTaps<2>(layer, live.first(count), gradient, tap, by_tap);
  for (; tap < layer.padded_taps(); tap += kLanes)
    SumTaps<1>(layer, live.first(count), gradient, tap, by_tap);
  const std::span<const int> taps = layer.taps;
  for (std::size_t i = 0; i < taps.size() && run < kLanes; ++i)
    window_gradient[taps[i]] += by_tap[i];
  for (std::size_t i = 0; i < taps.size() && run >= kLanes; i += run) {
    float* target = window_gradient + taps[i];
    int k = 0;
    for (; k + kLanes <= run; k += kLanes)
      hn::StoreU(hn::LoadU(kFloats, target + k) + hn::LoadU(kFloats, by_tap + i + k), kFloats,
                 target + k);
    for (; k < run; ++k) target[k] += by_tap[i + k];
  }
}

}  // namespace

void BackLayerKernel(const LayerPart& part, const float* output, const float* output_gradient,
                     float* input_gradient) {
  const auto& [layer, pixels, grid, input] = part;
  const Grid target = layer.Output();
  thread_local AlignedFloats gradient;
  thread_local AlignedFloats by_tap;
  thread_local std::vector<int> live;
  gradient.resize(static_cast<std::size_t>(layer.padded_channels()));
  by_tap.resize(static_cast<std::size_t>(layer.padded_taps()));
  live.resize(gradient.size());
  const int run =
      layer.kind != ChainLayer::Kind::kConv || grid.channel_step != 1
          ? 1
          : grid.channels * (grid.column_step == grid.channels ? layer.kernel_columns : 1);
  for (int row = pixels.top; row < pixels.bottom; ++row) {
    for (int column = pixels.left; column < pixels.right; ++column) {
      for (int channel = 0; channel < layer.channels; channel += kLanes) {
        const int at = target.At(row, column, channel);
        hn::StoreU(BackActivate(layer, hn::LoadU(kFloats, output + at),
                                hn::LoadU(kFloats, output_gradient + at)),
                   kFloats, &gradient[channel]);
      }
      if (layer.kind == ChainLayer::Kind::kMaxPool) {
        BackPool(part, row, column, gradient.data(), input_gradient);
      } else {
        BackConvolve(
            layer, run, gradient.data(), live, by_tap.data(),
            input_gradient + grid.At(row * layer.row_stride, column * layer.column_stride, 0));
      }
    }
  }
}

void RunLayerKernel(const LayerPart& part, float* output) {
  const auto& [layer, pixels, grid, input] = part;
  if (layer.kind == ChainLayer::Kind::kMaxPool) {
    Pool(part, output);
  } else if (layer.kind == ChainLayer::Kind::kDense) {
    Multiply(layer, input, output);
  } else {
    ConvolveAll(part, output);
  }
  if (layer.activation == ChainLayer::Activation::kNone || FusesRelu(layer)) return;
  const Grid target = layer.Output();
  for (int row = pixels.top; row < pixels.bottom; ++row) {
    for (int column = pixels.left; column < pixels.right; ++column) {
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
HWY_EXPORT(BackLayerKernel);

void RunLayer(const LayerPart& part, float* output) {
  HWY_DYNAMIC_DISPATCH(RunLayerKernel)(part, output);
}

void BackLayer(const LayerPart& part, const float* output, const float* output_gradient,
               float* input_gradient) {
  HWY_DYNAMIC_DISPATCH(BackLayerKernel)(part, output, output_gradient, input_gradient);
}

}  // namespace skidpad::nn
#endif
