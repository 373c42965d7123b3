#include "skidpad/nn/tile_kernels.h"

#include <algorithm>
#include <array>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "skidpad/nn/tile_kernels.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace skidpad::nn::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
constexpr hn::CappedTag<float, kTileSlack> kFloats;
constexpr hn::RebindToSigned<decltype(kFloats)> kInts;
constexpr int kLanes = static_cast<int>(hn::MaxLanes(kFloats));
using Floats = hn::Vec<decltype(kFloats)>;

// Two pools at a time, so that no sum waits for the one before.
HWY_INLINE void PoolPair(TileLayer& layer, const float* input, const std::array<int, 8>& starts,
                         int channel, std::array<std::size_t, 2> outputs) {
  const int stride = layer.in_width * layer.in_channels;
  const std::ptrdiff_t channels = layer.channels;
  const float* weight = &layer.weights[channel];
  std::array<Floats, 8> sums;
  sums.fill(hn::LoadU(kFloats, weight + layer.inputs * channels));
  for (int offset = 0; offset < kTile * stride; offset += stride) {
    const float* end = input + offset + std::ptrdiff_t{kTile} * layer.in_channels;
    for (const float* value = input + offset; value < end; ++value, weight += channels) {
      const Floats weights = hn::LoadU(kFloats, weight);
      HWY_UNROLL(8)
      for (std::size_t i = 0; i < sums.size(); ++i)
        sums[i] = hn::MulAdd(hn::Set(kFloats, value[starts[i]]), weights, sums[i]);
    }
  }
  HWY_UNROLL(2)
  for (std::size_t pool = 0; pool < outputs.size(); ++pool) {
    Floats best = hn::Zero(kFloats);
    auto winner = hn::Set(kInts, starts[4 * pool]);
    HWY_UNROLL(4)
    for (std::size_t i = 4 * pool; i < 4 * pool + 4; ++i) {
      winner = hn::IfThenElse(hn::RebindMask(kInts, hn::Gt(sums[i], best)),
                              hn::Set(kInts, starts[i]), winner);
      best = hn::Max(sums[i], best);
    }
    hn::StoreU(best, kFloats, &layer.outputs[outputs[pool] + channel]);
    hn::StoreU(winner, kInts, &layer.winners[outputs[pool] + channel]);
  }
}

}  // namespace

// The pool's padding is left out by taking a tile twice.
void ConvolveKernel(TileLayer& layer, const float* input, int examples) {
  const int run = kTile * layer.in_channels;
  const int stride = layer.in_width * layer.in_channels;
  for (int row = 0; row < examples * layer.out_height(); ++row) {
    const int y = 2 * (row % layer.out_height());
    const int first = row / layer.out_height() * layer.in_height * stride;
    const int upper = first + std::max(y - 1, 0) * kTile * stride;
    const int lower = first + std::min(y, layer.height() - 1) * kTile * stride;
    for (int column = 0; column < layer.out_width(); column += 2) {
      std::array<int, 8> starts{};
      std::array<std::size_t, 2> outputs{};
      for (std::size_t pool = 0; pool < outputs.size(); ++pool) {
        const int x = std::min(column + static_cast<int>(pool), layer.out_width() - 1);
        const int left = std::max(2 * x - 1, 0) * run;
        const int right = std::min(2 * x, layer.width() - 1) * run;
        std::ranges::copy(std::array{upper + left, upper + right, lower + left, lower + right},
                          &starts[4 * pool]);
        outputs[pool] = (std::size_t{1} * row * layer.out_width() + x) * layer.channels;
      }
      for (int channel = 0; channel < layer.channels; channel += kLanes)
        PoolPair(layer, input, starts, channel, outputs);
    }
  }
}

// Only each pool's best tile has a gradient.
void UnconvolveKernel(TileLayer& layer, const float* input, std::size_t first, std::size_t end,
                      float* of_input) {
  const int run = kTile * layer.in_channels;
  const std::ptrdiff_t stride = std::ptrdiff_t{1} * layer.in_width * layer.in_channels;
  const std::size_t channels = layer.channels;
  const float* slopes = layer.of_outputs.data();
  const int* winners = layer.winners.data();
  std::array<float, kLanes> values{};
  for (std::size_t channel = 0; channel < channels; ++channel) {
    for (int k = 0; k < run; k += kLanes) {
      const int lanes = std::min(kLanes, run - k);
      const auto index = [&](int row, int lane) {
        return (row * run + k + lane) * channels + channel;
      };
      std::array<Floats, kTile> sums;
      sums.fill(hn::Zero(kFloats));
      for (std::size_t i = first + channel; i < end; i += channels) {
        const float* tile = input + winners[i] + k;
        HWY_UNROLL(3)
        for (int row = 0; row < kTile; ++row) {
          sums[row] = hn::MulAdd(hn::Set(kFloats, slopes[i]),
                                 hn::LoadU(kFloats, tile + row * stride), sums[row]);
        }
      }
      HWY_UNROLL(3)
      for (int row = 0; row < kTile; ++row) {
        hn::StoreU(sums[row], kFloats, values.data());
        for (int lane = 0; lane < lanes; ++lane) layer.gradient[index(row, lane)] += values[lane];
      }
      for (int row = 0; of_input != nullptr && row < kTile; ++row) {
        for (int lane = 0; lane < kLanes; ++lane) values[lane] = layer.weights[index(row, lane)];
        const Floats weights = hn::LoadU(kFloats, values.data());
        for (std::size_t i = first + channel; i < end; i += channels) {
          float* place = of_input + winners[i] + k + row * stride;
          hn::StoreU(hn::MulAdd(hn::Set(kFloats, slopes[i]), weights, hn::LoadU(kFloats, place)),
                     kFloats, place);
        }
      }
    }
  }
}

}  // namespace skidpad::nn::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace skidpad::nn {

HWY_EXPORT(ConvolveKernel);
HWY_EXPORT(UnconvolveKernel);

void ConvolveTiles(TileLayer& layer, const float* input, int examples) {
  HWY_DYNAMIC_DISPATCH(ConvolveKernel)(layer, input, examples);
}

void UnconvolveTiles(TileLayer& layer, const float* input, std::size_t first, std::size_t end,
                     float* of_input) {
  HWY_DYNAMIC_DISPATCH(UnconvolveKernel)(layer, input, first, end, of_input);
}

}  // namespace skidpad::nn
#endif
