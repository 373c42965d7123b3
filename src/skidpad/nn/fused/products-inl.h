// Pixels times a panel of weights, which is where a network spends its time. Included once for each
// instruction set.
#if defined(SKIDPAD_NN_FUSED_PRODUCTS_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef SKIDPAD_NN_FUSED_PRODUCTS_INL_H_
#undef SKIDPAD_NN_FUSED_PRODUCTS_INL_H_
#else
#define SKIDPAD_NN_FUSED_PRODUCTS_INL_H_
#endif

#include <array>
#include <span>

#include "skidpad/nn/fused/filter.h"
#include "skidpad/nn/fused/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace skidpad::nn::fused::HWY_NAMESPACE {

// With three vectors each, their sums fill the registers.
inline constexpr int kPixels = HWY_TARGET <= HWY_AVX3 || HWY_ARCH_ARM_A64 ? 8 : 4;

// A pixel's offsets in the input and in the output.
struct Place {
  int from, to;
};

// Past the end, the last place is computed again.
inline void PadPlaces(std::vector<Place>& places) {
  places.resize(places.size() + kPixels, places.empty() ? Place{} : places.back());
}

struct Product {
  std::span<const Place> places;  // Padded.
  std::span<const int> taps;
  const float* input;
  const float* weights;
  const float* biases;  // If null, the output is added to.
  float* output;
  std::ptrdiff_t block_step;  // Of the output.
  std::ptrdiff_t width;       // Of the panel.
};

// Sums `kVectors` vectors of the panel from `lane` on.
template <int kCount, int kVectors>
HWY_NOINLINE void SumPixels(const Product& product, int lane) {
  std::array<float*, kVectors> outputs;
  for (int v = 0; v < kVectors; ++v) {
    const int own = lane + v * kLanes;
    outputs[v] = product.output + own / kBlock * product.block_step + own % kBlock;
  }
  // Deep layers would wait for their weights, so the next ones are fetched meanwhile.
  const std::ptrdiff_t width = product.width;
  const auto* upcoming =
      reinterpret_cast<const char*>(product.weights + std::ssize(product.taps) * width);
  const std::ptrdiff_t rounds =
      1 + std::max<std::ptrdiff_t>(std::ssize(product.places) - 1, 0) / kCount;
  const std::ptrdiff_t fetch_step = std::min<std::ptrdiff_t>(64, 4 * width / rounds);

  for (std::size_t first = 0; first < product.places.size(); first += kCount) {
    const Place* places = product.places.data() + first;
    std::array<const float*, kCount> windows;
    std::array<std::array<Floats, kVectors>, kCount> sums;
    HWY_UNROLL(8)
    for (int p = 0; p < kCount; ++p) {
      windows[p] = product.input + places[p].from;
      HWY_UNROLL(4)
      for (int v = 0; v < kVectors; ++v) {
        sums[p][v] = Load(product.biases != nullptr ? product.biases + lane + v * kLanes
                                                    : outputs[v] + places[p].to);
      }
    }
    const float* weights = product.weights + lane;
    for (const std::ptrdiff_t tap : product.taps) {
      if constexpr (kVectors > 1) __builtin_prefetch(upcoming, 0, 2);
      upcoming += fetch_step;
      HWY_UNROLL(8)
      for (int p = 0; p < kCount; ++p) {
        const Floats value = All(windows[p][tap]);
        HWY_UNROLL(4)
        for (std::ptrdiff_t v = 0; v < kVectors; ++v)
          sums[p][v] = hn::MulAdd(value, Load(weights + v * kLanes), sums[p][v]);
      }
      weights += width;
    }
    HWY_UNROLL(8)
    for (int p = 0; p < kCount; ++p) {
      HWY_UNROLL(4)
      for (int v = 0; v < kVectors; ++v) Store(sums[p][v], outputs[v] + places[p].to);
    }
  }
}

template <int kCount>
void SumPanel(const Product& product) {
  for (int lane = 0; lane < product.width;) {
    const auto left = static_cast<int>(product.width - lane) / kLanes;
    const int vectors = left == 4 ? 2 : std::min(left, 3);
    if (vectors == 1) SumPixels<kCount, 1>(product, lane);
    if (vectors == 2) SumPixels<kCount, 2>(product, lane);
    if (vectors == 3) SumPixels<kCount, 3>(product, lane);
    lane += vectors * kLanes;
  }
}

// `whole` is for the matrix's first column.
inline void MultiplyPanel(const Product& whole, const PackedMatrix::Panel& panel) {
  constexpr std::size_t kCachedTaps = 144;
  const std::ptrdiff_t column = std::ptrdiff_t{panel.first_block} * kBlock;
  Product part = whole;
  part.width = std::ptrdiff_t{panel.blocks} * kBlock;
  part.output += panel.first_block * whole.block_step;
  part.weights += column * std::ssize(whole.taps);
  if (part.biases != nullptr) part.biases += column;
  for (std::size_t tap = 0; tap == 0 || tap < whole.taps.size(); tap += kCachedTaps) {
    part.taps = whole.taps.subspan(tap, std::min(kCachedTaps, whole.taps.size() - tap));
    if (part.places.size() <= 2) {
      SumPanel<1>(part);
    } else {
      SumPanel<kPixels>(part);
    }
    part.weights += std::ssize(part.taps) * part.width;
    part.biases = nullptr;
  }
}

using PixelSums = std::array<Floats, kPixels>;

// For neighbours in one row, whose windows overlap: each input is loaded once for all of them.
template <int kWidth, int kStride>
HWY_INLINE void SlideAlongRow(std::span<const int> taps, const float* window, const float* weights,
                              PixelSums& sums) {
  for (std::size_t tap = 0; tap < taps.size();
       tap += kWidth, weights += std::ptrdiff_t{kWidth} * kBlock) {
    std::array<Floats, kWidth> row;
    HWY_UNROLL(8)
    for (std::ptrdiff_t k = 0; k < kWidth; ++k) row[k] = Load(weights + k * kBlock);
    const float* inputs = window + taps[tap];
    HWY_UNROLL(24)
    for (std::ptrdiff_t x = 0; x < (kPixels - 1) * kStride + kWidth; ++x) {
      const Floats value = Load(inputs + x * kBlock);
      HWY_UNROLL(8)
      for (int k = 0; k < kWidth; ++k) {
        const std::ptrdiff_t p = (x - k) / kStride;
        if (x >= k && (x - k) % kStride == 0 && p < kPixels)
          sums[p] = hn::MulAdd(value, row[k], sums[p]);
      }
    }
  }
}

// Each lane of one block by itself. Unless `kWidth` is 0, the taps come in rows of that many
// neighbours.
template <int kWidth, int kStride>
HWY_NOINLINE void SumLanes(const Product product) {
  for (std::size_t first = 0; first < product.places.size(); first += kPixels) {
    const Place* places = product.places.data() + first;
    const bool is_one_row =
        kWidth > 0 && first + kPixels <= product.places.size() &&
        places[kPixels - 1].from - places[0].from == (kPixels - 1) * kStride * kBlock;
    for (int lane = 0; lane < kBlock; lane += kLanes) {
      const float* input = product.input + lane;
      const float* weights = product.weights + lane;
      PixelSums sums;
      HWY_UNROLL(8)
      for (int p = 0; p < kPixels; ++p) {
        sums[p] = Load(
            (product.biases != nullptr ? product.biases : product.output + places[p].to) + lane);
      }
      if (is_one_row) {
        SlideAlongRow<std::max(kWidth, 1), kStride>(product.taps, input + places[0].from, weights,
                                                    sums);
      } else {
        for (const std::ptrdiff_t tap : product.taps) {
          HWY_UNROLL(8)
          for (int p = 0; p < kPixels; ++p)
            sums[p] = hn::MulAdd(Load(input + tap + places[p].from), Load(weights), sums[p]);
          weights += kBlock;
        }
      }
      HWY_UNROLL(8)
      for (int p = 0; p < kPixels; ++p) Store(sums[p], product.output + places[p].to + lane);
    }
  }
}

inline void MultiplyLanes(const Product& product, const PackedFilter::Stepping& across) {
  const int width = across.most_shift - across.least_shift + 1;
  const bool is_dense = product.taps.size() > 1 && product.taps[1] == product.taps[0] + kBlock;
  const auto is = [&](int taps, int stride) {
    return is_dense && width == taps && across.input_step == stride;
  };
  (is(3, 1)   ? SumLanes<3, 1>
   : is(3, 2) ? SumLanes<3, 2>
   : is(5, 1) ? SumLanes<5, 1>
   : is(5, 2) ? SumLanes<5, 2>
              : SumLanes<0, 1>)(product);
}

}  // namespace skidpad::nn::fused::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
