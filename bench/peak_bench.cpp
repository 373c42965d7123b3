// The processor's limit: multiply-adds on registers alone, at the width that the kernels use.
#include <benchmark/benchmark.h>

#include <array>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "peak_bench.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace skidpad::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

// Items are floating-point operations, two for each multiply-add.
void MultiplyAdds(benchmark::State& state) {
  constexpr hn::ScalableTag<float> kFloats;
  constexpr int kSteps = 10'000;
  // Enough independent sums to hide the latency, and few enough to stay in registers.
  std::array<hn::Vec<decltype(kFloats)>, 12> sums;
  float start = 0;
  for (auto& sum : sums) sum = hn::Set(kFloats, ++start);
  const auto half = hn::Set(kFloats, 0.5F);
  while (state.KeepRunning()) {
    for (int step = 0; step < kSteps; ++step) {
      HWY_UNROLL(12)
      for (auto& sum : sums) sum = hn::MulAdd(sum, half, half);
    }
  }
  for (const auto& sum : sums) start += hn::ReduceSum(kFloats, sum);
  benchmark::DoNotOptimize(start);
  state.SetItemsProcessed(state.iterations() * kSteps * std::ssize(sums) * 2 *
                          static_cast<std::int64_t>(hn::Lanes(kFloats)));
}

}  // namespace skidpad::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace skidpad {
namespace {

HWY_EXPORT(MultiplyAdds);

void PeakOperations(benchmark::State& state) { HWY_DYNAMIC_DISPATCH(MultiplyAdds)(state); }
BENCHMARK(PeakOperations);

}  // namespace
}  // namespace skidpad
#endif
