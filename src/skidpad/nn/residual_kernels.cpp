#include <algorithm>
#include <array>
#include <limits>

#include "skidpad/nn/residual_layers.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "skidpad/nn/residual_kernels.cpp"
#include <hwy/foreach_target.h>

#include <hwy/cache_control.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace skidpad::nn::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
constexpr hn::CappedTag<float, kChannelBlock> kFloats;
constexpr hn::RebindToSigned<decltype(kFloats)> kIntegers;
constexpr hn::Rebind<std::int8_t, decltype(kFloats)> kBytes;
using Floats = hn::Vec<decltype(kFloats)>;
constexpr int kLanes = static_cast<int>(hn::MaxLanes(kFloats));
constexpr int kVectors = kChannelBlock / kLanes;

// A tile's sums stay in registers. Each is one running sum in a fixed order, as in a chain.
constexpr int kSums = HWY_ARCH_ARM_A64 ? 24 : kVectors == 1 ? 10 : 12;
constexpr int kTilePixels = std::max(kSums / kVectors, 1);
// The input that stays in the second-level cache while all weights pass over it.
constexpr int kCachedFloats = 48 * 1024;

struct Tile {
  const Product& product;
  const float* input;
  const float* addend;
  float* output;
  std::int8_t* active;
  int first = 0;  // Pixel.
  int block = 0;
  // Weights come from main memory, so the tiles of one block share out fetching the next one's.
  const char* ahead = nullptr;
  std::ptrdiff_t ahead_step = 0;
};

template <int kPixels>
HWY_NOINLINE void RunTile(const Tile& tile) {
  const Product& product = tile.product;
  const std::ptrdiff_t channel = tile.block * kChannelBlock;
  const std::ptrdiff_t taps = product.windows.taps;
  const std::ptrdiff_t depth = product.depth;
  const std::ptrdiff_t ahead_step = tile.ahead_step;
  const int* sources = product.windows.sources.data() + tile.first * taps;
  const float* weights = product.weights.data() + channel * taps * depth;
  const char* ahead = tile.ahead;

  std::array<std::array<Floats, kVectors>, kPixels> sums;
  HWY_UNROLL(16)
  for (int p = 0; p < kPixels; ++p) {
    HWY_UNROLL(4)
    for (int v = 0; v < kVectors; ++v)
      sums[p][v] = hn::Load(kFloats, &product.biases[channel + v * kLanes]);
  }
  for (std::ptrdiff_t tap = 0; tap < taps; ++tap) {
    std::array<const float*, kPixels> pixels{};
    HWY_UNROLL(16)
    for (int p = 0; p < kPixels; ++p) pixels[p] = tile.input + sources[p * taps + tap];
    HWY_UNROLL(2)
    for (std::ptrdiff_t k = 0; k < depth; ++k, weights += kChannelBlock, ahead += ahead_step) {
      hwy::Prefetch(ahead);
      HWY_UNROLL(16)
      for (int p = 0; p < kPixels; ++p) {
        const Floats value = hn::Set(kFloats, pixels[p][k]);
        HWY_UNROLL(4)
        for (std::ptrdiff_t v = 0; v < kVectors; ++v)
          sums[p][v] = hn::MulAdd(value, hn::Load(kFloats, weights + v * kLanes), sums[p][v]);
      }
    }
  }

  const float* const addend = tile.addend;
  float* const output = tile.output;
  std::int8_t* const active = tile.active;
  const int* const targets = product.windows.targets.data() + tile.first;
  HWY_UNROLL(16)
  for (int p = 0; p < kPixels; ++p) {
    HWY_UNROLL(4)
    for (int v = 0; v < kVectors; ++v) {
      const std::ptrdiff_t at = targets[p] + channel + v * kLanes;
      Floats sum = sums[p][v];
      if (addend != nullptr) sum = sum + hn::Load(kFloats, addend + at);
      if (active != nullptr) {
        // NaN passes through, so that a broken model is noticed.
        const auto passes = hn::Not(sum <= hn::Zero(kFloats));
        const auto marks = hn::BitCast(kIntegers, hn::VecFromMask(kFloats, passes));
        hn::StoreU(hn::DemoteTo(kBytes, marks), kBytes, active + at);
        sum = hn::IfThenElseZero(passes, sum);
      }
      hn::Store(sum, kFloats, output + at);
    }
  }
}

template <int kMost>
HWY_INLINE void RunTileOf(int pixels, const Tile& tile) {
  if constexpr (kMost > 1) {
    if (pixels < kMost) return RunTileOf<kMost - 1>(pixels, tile);
  }
  RunTile<kMost>(tile);
}

int PartsOf(int count, int most) { return (count + most - 1) / most; }

// Where part `index` starts, if `count` things are shared out evenly.
int PartStart(int count, int parts, int index) {
  return static_cast<int>(std::int64_t{count} * index / parts);
}

}  // namespace

void RunProductKernel(const Product& product, const float* input, const float* addend,
                      float* output, std::int8_t* active) {
  const int pixels = static_cast<int>(product.windows.targets.size());
  const std::ptrdiff_t steps = std::ptrdiff_t{product.windows.taps} * product.depth;
  const int bands = PartsOf(pixels, std::max(kCachedFloats / product.depth, 64));
  Tile tile{product, input, addend, output, active};
  for (int band = 0; band < bands; ++band) {
    const int first = PartStart(pixels, bands, band);
    const int count = PartStart(pixels, bands, band + 1) - first;
    const int tiles = PartsOf(count, kTilePixels);
    tile.ahead_step = static_cast<int>(kChannelBlock * sizeof(float)) / tiles;
    for (tile.block = 0; tile.block < product.blocks; ++tile.block) {
      const std::ptrdiff_t next_block = (tile.block + 1) % product.blocks;
      tile.ahead = reinterpret_cast<const char*>(product.weights.data() +
                                                 next_block * kChannelBlock * steps);
      // The first tiles take one pixel more.
      const int least = count / tiles;
      const int larger = count % tiles;
      tile.first = first;
      for (int i = 0; i < tiles; ++i) {
        const int size = least + (i < larger ? 1 : 0);
        RunTileOf<kTilePixels>(size, tile);
        tile.first += size;
        tile.ahead += steps * tile.ahead_step;
      }
    }
  }
}

void RunMaxPoolKernel(const Windows& windows, int channels, const float* input, float* output,
                      std::int8_t* winners) {
  const int* sources = windows.sources.data();
  for (const int target : windows.targets) {
    for (int channel = 0; channel < channels; channel += kLanes) {
      Floats most = hn::Set(kFloats, -std::numeric_limits<float>::infinity());
      auto winner = hn::Zero(kIntegers);
      for (int tap = 0; tap < windows.taps; ++tap) {
        if (sources[tap] == 0) continue;
        const Floats value = hn::Load(kFloats, input + sources[tap] + channel);
        const auto wins = hn::Or(value > most, hn::IsNaN(value));
        most = hn::IfThenElse(wins, value, most);
        winner = hn::IfThenElse(hn::RebindMask(kIntegers, wins), hn::Set(kIntegers, tap), winner);
      }
      hn::Store(most, kFloats, output + target + channel);
      hn::StoreU(hn::DemoteTo(kBytes, winner), kBytes, winners + target + channel);
    }
    sources += windows.taps;
  }
}

}  // namespace skidpad::nn::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace skidpad::nn {

HWY_EXPORT(RunProductKernel);
HWY_EXPORT(RunMaxPoolKernel);

void RunProduct(const Product& product, const float* input, const float* addend, float* output,
                std::int8_t* active) {
  HWY_DYNAMIC_DISPATCH(RunProductKernel)(product, input, addend, output, active);
}

void RunMaxPool(const Windows& windows, int channels, const float* input, float* output,
                std::int8_t* winners) {
  HWY_DYNAMIC_DISPATCH(RunMaxPoolKernel)(windows, channels, input, output, winners);
}

}  // namespace skidpad::nn
#endif
