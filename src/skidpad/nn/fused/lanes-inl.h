// The vectors that the kernels use. Included once for each instruction set.
#if defined(SKIDPAD_NN_FUSED_LANES_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef SKIDPAD_NN_FUSED_LANES_INL_H_
#undef SKIDPAD_NN_FUSED_LANES_INL_H_
#else
#define SKIDPAD_NN_FUSED_LANES_INL_H_
#endif

#include <hwy/highway.h>

#include "skidpad/nn/fused/planes.h"

HWY_BEFORE_NAMESPACE();
namespace skidpad::nn::fused::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
inline constexpr hn::CappedTag<float, kBlock> kFloats;
inline constexpr int kLanes = static_cast<int>(hn::MaxLanes(kFloats));
using Floats = hn::Vec<decltype(kFloats)>;

HWY_INLINE Floats All(float value) { return hn::Set(kFloats, value); }
HWY_INLINE Floats Load(const float* values) { return hn::LoadU(kFloats, values); }
HWY_INLINE void Store(Floats vector, float* values) { hn::StoreU(vector, kFloats, values); }
HWY_INLINE void AddTo(Floats vector, float* values) { Store(Load(values) + vector, values); }

}  // namespace skidpad::nn::fused::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
