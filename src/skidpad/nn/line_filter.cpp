#include "skidpad/nn/line_filter.h"

#include <array>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "skidpad/nn/line_filter.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace skidpad::nn::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
constexpr hn::CappedTag<float, 16> kFloats;
constexpr auto kLanes = static_cast<std::ptrdiff_t>(hn::MaxLanes(kFloats));
constexpr int kVectors = 3;
// With them, the sums fill the registers.
constexpr int kChannels = HWY_TARGET <= HWY_AVX3 ? 8 : 4;

template <int kCount>
HWY_NOINLINE void SumChannels(const LineFilter& filter, std::ptrdiff_t channel, const float* input,
                              const float* mask, std::ptrdiff_t line_step, float* output) {
  std::array<std::array<hn::Vec<decltype(kFloats)>, kVectors>, kCount> sums;
  HWY_UNROLL(8)
  for (int c = 0; c < kCount; ++c) {
    HWY_UNROLL(4)
    for (int v = 0; v < kVectors; ++v) sums[c][v] = hn::Set(kFloats, filter.biases[channel + c]);
  }
  const float* weights = &filter.weights[channel];
  const std::ptrdiff_t channels = std::ssize(filter.biases);
  for (const std::ptrdiff_t tap : filter.taps) {
    HWY_UNROLL(8)
    for (int c = 0; c < kCount; ++c) {
      HWY_UNROLL(4)
      for (int v = 0; v < kVectors; ++v) {
        sums[c][v] = hn::MulAdd(hn::Set(kFloats, weights[c]),
                                hn::LoadU(kFloats, input + tap + v * kLanes), sums[c][v]);
      }
    }
    weights += channels;
  }
  const auto floor = hn::Set(kFloats, filter.floor);
  HWY_UNROLL(8)
  for (int c = 0; c < kCount; ++c) {
    HWY_UNROLL(4)
    for (int v = 0; v < kVectors; ++v) {
      hn::StoreU(hn::Max(sums[c][v], floor) * hn::LoadU(kFloats, mask + v * kLanes), kFloats,
                 output + (channel + c) * line_step + v * kLanes);
    }
  }
}

}  // namespace

void RunLineFilterKernel(const LineFilter& filter, const float* input, std::span<const float> mask,
                         int line_step, float* output) {
  for (std::ptrdiff_t at = 0; at < std::ssize(mask); at += kVectors * kLanes) {
    std::ptrdiff_t channel = 0;
    for (; channel + kChannels <= std::ssize(filter.biases); channel += kChannels)
      SumChannels<kChannels>(filter, channel, input + at, &mask[at], line_step, output + at);
    for (; channel < std::ssize(filter.biases); ++channel)
      SumChannels<1>(filter, channel, input + at, &mask[at], line_step, output + at);
  }
}

}  // namespace skidpad::nn::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace skidpad::nn {

HWY_EXPORT(RunLineFilterKernel);

void RunLineFilter(const LineFilter& filter, const float* input, std::span<const float> mask,
                   int line_step, float* output) {
  HWY_DYNAMIC_DISPATCH(RunLineFilterKernel)(filter, input, mask, line_step, output);
}

}  // namespace skidpad::nn
#endif
