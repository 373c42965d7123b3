#include "skidpad/nn/fused/activation.h"

#include <numbers>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "skidpad/nn/fused/activation.cpp"
#include <hwy/foreach_target.h>

#include <hwy/contrib/math/math-inl.h>

#include "skidpad/nn/fused/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace skidpad::nn::fused::HWY_NAMESPACE {
namespace {

using Kind = Activation::Kind;

HWY_INLINE Floats Clip(Floats x, Floats low, Floats high) {
  x = hn::IfThenElse(x < low, low, x);
  return hn::IfThenElse(x > high, high, x);
}

// For x from -80 to 80 only, which takes fewer steps than Highway's own.
HWY_INLINE Floats Exp(Floats x) {
  x = Clip(x, All(-80), All(80));
  const Floats rounder = All(0x1.8p23F + 127);
  const Floats exponent = hn::MulAdd(x, All(std::numbers::log2e_v<float>), rounder);
  const Floats halvings = exponent - rounder;
  constexpr float kCoarseLog = 355.0F / 512;  // Its multiples are exact.
  constexpr auto kFineLog = static_cast<float>(std::numbers::ln2 - kCoarseLog);
  const Floats rest =
      hn::NegMulAdd(halvings, All(kFineLog), hn::NegMulAdd(halvings, All(kCoarseLog), x));
  Floats series = All(1.0F / 720);
  for (const float term : {1.0F / 120, 1.0F / 24, 1.0F / 6, 0.5F, 1.0F, 1.0F})
    series = hn::MulAdd(series, rest, All(term));
  const hn::RebindToUnsigned<decltype(kFloats)> bits;
  return series * hn::BitCast(kFloats, hn::ShiftLeft<23>(hn::BitCast(bits, exponent)));
}

template <Kind kKind>
HWY_INLINE Floats Apply(Floats x, Floats alpha, Floats beta) {
  if constexpr (kKind == Kind::kClip) return Clip(x, alpha, beta);
  if constexpr (kKind == Kind::kLeaky) return hn::IfThenElse(x < All(0), x * alpha, x);
  if constexpr (kKind == Kind::kElu)
    return hn::IfThenElse(x < All(0), alpha * (Exp(x) - All(1)), x);
  if constexpr (kKind == Kind::kTanh) return hn::IfThenElse(hn::IsNaN(x), x, hn::Tanh(kFloats, x));
  if constexpr (kKind == Kind::kSigmoid) return All(1) / (All(1) + Exp(hn::Neg(x)));
  if constexpr (kKind == Kind::kHardSigmoid)
    return Clip(hn::MulAdd(x, alpha, beta), All(0), All(1));
  return x;
}

// At `x`, which gives `y`.
template <Kind kKind>
HWY_INLINE Floats Slope(Floats x, Floats y, Floats alpha, Floats beta) {
  const Floats one = All(1);
  if constexpr (kKind == Kind::kClip) return hn::IfThenElseZero(hn::And(x > alpha, x < beta), one);
  if constexpr (kKind == Kind::kLeaky) return hn::IfThenElse(x > All(0), one, alpha);
  if constexpr (kKind == Kind::kElu) return hn::IfThenElse(x > All(0), one, y + alpha);
  if constexpr (kKind == Kind::kTanh) return one - y * y;
  if constexpr (kKind == Kind::kSigmoid) return y * (one - y);
  if constexpr (kKind == Kind::kHardSigmoid)
    return hn::IfThenElseZero(hn::And(y > All(0), y < one), alpha);
  return one;
}

// Calls `use<kind>(offset, alpha, beta)` for each vector.
template <class Use>
HWY_INLINE void ForEachVector(const Activation& activation, int block, int pixels, const Use& use) {
  const auto loop = [&]<Kind kKind>() HWY_ATTR {
    if (activation.kind != kKind) return;
    const Floats beta = All(activation.beta);
    for (int lane = 0; lane < kBlock; lane += kLanes) {
      const Floats alpha = kKind == Kind::kLeaky ? Load(&activation.slopes[block * kBlock + lane])
                                                 : All(activation.alpha);
      for (std::ptrdiff_t at = lane, end = std::ptrdiff_t{pixels} * kBlock; at < end; at += kBlock)
        use.template operator()<kKind>(at, alpha, beta);
    }
  };
  loop.template operator()<Kind::kNone>();
  loop.template operator()<Kind::kClip>();
  loop.template operator()<Kind::kLeaky>();
  loop.template operator()<Kind::kElu>();
  loop.template operator()<Kind::kTanh>();
  loop.template operator()<Kind::kSigmoid>();
  loop.template operator()<Kind::kHardSigmoid>();
}

}  // namespace

void ActivateKernel(const Activation& activation, int block, int pixels, const float* shortcut,
                    float* sums, float* output) {
  const bool gates = activation.gates;
  ForEachVector(activation, block, pixels,
                [=]<Kind kKind>(std::ptrdiff_t at, Floats alpha, Floats beta) HWY_ATTR {
                  Floats x = Load(sums + at);
                  if (shortcut != nullptr) Store(x += Load(shortcut + at), sums + at);
                  const Floats y = Apply<kKind>(x, alpha, beta);
                  Store(gates ? x * y : y, output + at);
                });
}

void BackActivateKernel(const Activation& activation, int block, int pixels, const float* sums,
                        float* gradient) {
  const bool gates = activation.gates;
  ForEachVector(activation, block, pixels,
                [=]<Kind kKind>(std::ptrdiff_t at, Floats alpha, Floats beta) HWY_ATTR {
                  const Floats x = Load(sums + at);
                  const Floats y = Apply<kKind>(x, alpha, beta);
                  const Floats slope = Slope<kKind>(x, y, alpha, beta);
                  Store(Load(gradient + at) * (gates ? hn::MulAdd(x, slope, y) : slope),
                        gradient + at);
                });
}

}  // namespace skidpad::nn::fused::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace skidpad::nn::fused {

HWY_EXPORT(ActivateKernel);
HWY_EXPORT(BackActivateKernel);

void Activate(const Activation& activation, int block, int pixels, const float* shortcut,
              float* sums, float* output) {
  if (activation.kind != Activation::Kind::kNone || shortcut != nullptr)
    HWY_DYNAMIC_DISPATCH(ActivateKernel)(activation, block, pixels, shortcut, sums, output);
}

void BackActivate(const Activation& activation, int block, int pixels, const float* sums,
                  float* gradient) {
  if (activation.kind != Activation::Kind::kNone)
    HWY_DYNAMIC_DISPATCH(BackActivateKernel)(activation, block, pixels, sums, gradient);
}

}  // namespace skidpad::nn::fused
#endif
