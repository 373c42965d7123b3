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
  const std::ptrdiff_t rounds = (std::ssize(product.places) + kCount - 1) / kCount;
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
      __builtin_prefetch(upcoming, 0, 2);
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

// Each lane of one block by itself.
inline void MultiplyLanes(const Product& product) {
  for (std::size_t first = 0; first < product.places.size(); first += kPixels) {
    const Place* places = product.places.data() + first;
    for (int lane = 0; lane < kBlock; lane += kLanes) {
      std::array<const float*, kPixels> windows{};
      std::array<Floats, kPixels> sums;
      HWY_UNROLL(8)
      for (int p = 0; p < kPixels; ++p) {
        windows[p] = product.input + places[p].from + lane;
        sums[p] = Load(
            (product.biases != nullptr ? product.biases : product.output + places[p].to) + lane);
      }
      const float* weights = product.weights + lane;
      for (const std::ptrdiff_t tap : product.taps) {
        HWY_UNROLL(8)
        for (int p = 0; p < kPixels; ++p)
          sums[p] = hn::MulAdd(Load(windows[p] + tap), Load(weights), sums[p]);
        weights += kBlock;
      }
      HWY_UNROLL(8)
      for (int p = 0; p < kPixels; ++p) Store(sums[p], product.output + places[p].to + lane);
    }
  }
}

}  // namespace skidpad::nn::fused::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
