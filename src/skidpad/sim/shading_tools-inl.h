// Vector helpers for the shading kernels. Highway includes this once for each instruction set.
// Nothing here fuses a multiply and an add, so all sets draw the same bytes.
#if defined(SKIDPAD_SHADING_TOOLS) == defined(HWY_TARGET_TOGGLE)
#ifdef SKIDPAD_SHADING_TOOLS
#undef SKIDPAD_SHADING_TOOLS
#else
#define SKIDPAD_SHADING_TOOLS
#endif

#include <hwy/highway.h>

#include "skidpad/sim/shading.h"

HWY_BEFORE_NAMESPACE();
namespace skidpad::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
inline constexpr hn::ScalableTag<float> kFloats;
inline constexpr hn::ScalableTag<std::int32_t> kInts;
inline constexpr int kLanes = static_cast<int>(hn::MaxLanes(kFloats));
static_assert(kLanes <= Canvas::kPadding);
using Floats = hn::Vec<decltype(kFloats)>;
using Ints = hn::Vec<decltype(kInts)>;

HWY_INLINE Floats All(float value) { return hn::Set(kFloats, value); }
// A store might change anything in memory, for all that the compiler knows. So loops work on local
// copies of pointers and settings.
HWY_INLINE Floats Load(const float* line, int at) { return hn::LoadU(kFloats, line + at); }
HWY_INLINE void Store(Floats values, float* line, int at) {
  hn::StoreU(values, kFloats, line + at);
}
// GCC would turn the greater of a known 0 and a value into two slower instructions.
HWY_INLINE Floats NotNegative(Floats x) {
  float hidden = 0;
  asm("" : "+x"(hidden));
  return hn::Max(x, All(hidden));
}
HWY_INLINE Floats Saturate(Floats x) { return hn::Min(NotNegative(x), All(1)); }
HWY_INLINE Floats Blend(Floats a, Floats b, Floats share) { return a + (b - a) * share; }
HWY_INLINE Floats Length(Floats x, Floats y) { return hn::Sqrt(x * x + y * y); }

struct Colours {
  Floats r, g, b;
};

HWY_INLINE Colours All(Rgb colour) { return {All(colour.r), All(colour.g), All(colour.b)}; }
HWY_INLINE Colours Scale(const Colours& a, Floats scale) {
  return {a.r * scale, a.g * scale, a.b * scale};
}
HWY_INLINE Colours Blend(const Colours& a, const Colours& b, Floats share) {
  return {Blend(a.r, b.r, share), Blend(a.g, b.g, share), Blend(a.b, b.b, share)};
}

struct ColourLines {
  float *reds, *greens, *blues;

  HWY_INLINE explicit ColourLines(std::array<AlignedFloats, 3>& lines)
      : reds(lines[0].data()), greens(lines[1].data()), blues(lines[2].data()) {}

  [[nodiscard]] HWY_INLINE Colours At(int at) const {
    return {Load(reds, at), Load(greens, at), Load(blues, at)};
  }
  HWY_INLINE void Set(int at, const Colours& colours) const {
    Store(colours.r, reds, at);
    Store(colours.g, greens, at);
    Store(colours.b, blues, at);
  }
};

// A pixel's extent along one axis of a surface. Shapes are averaged over it, so what is thinner
// than a pixel fades and does not flicker.
struct Extent {
  Floats low, high, per_length;

  HWY_INLINE Extent(Floats centre, Floats length)
      : low(centre - length * All(0.5F)),
        high(centre + length * All(0.5F)),
        per_length(All(1) / length) {}

  // The share of the extent that lies from `from` to `to`.
  [[nodiscard]] HWY_INLINE Floats In(float from, float to) const {
    return Saturate((hn::Min(high, All(to)) - hn::Max(low, All(from))) * per_length);
  }
  // The same for a stripe that repeats every `period`.
  [[nodiscard]] HWY_INLINE Floats InStripes(float from, float to, float period) const {
    return Saturate((Covered(high - All(from), to - from, period) -
                     Covered(low - All(from), to - from, period)) *
                    per_length);
  }

 private:
  static HWY_INLINE Floats Covered(Floats up_to, float width, float period) {
    const Floats whole = hn::Floor(up_to * All(1 / period));
    return whole * All(width) + hn::Min(up_to - whole * All(period), All(width));
  }
};

template <int kIndex>
HWY_INLINE Floats ByteOf(Ints packed) {
  return hn::ConvertTo(kFloats, hn::And(hn::ShiftRight<8 * kIndex>(packed), hn::Set(kInts, 0xff)));
}

}  // namespace skidpad::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
