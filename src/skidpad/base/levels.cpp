#include "skidpad/base/levels.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "skidpad/base/levels.cpp"
#include <hwy/foreach_target.h>

#include "skidpad/base/pixels-inl.h"

HWY_BEFORE_NAMESPACE();
namespace skidpad::HWY_NAMESPACE {
namespace {

// Calls `step(tag, i)` for whole vectors. The last one overlaps the one before it, so a step must
// not read what it writes.
template <std::size_t kMostLanes = 16, class Step>
HWY_INLINE void ForEachVector(std::size_t count, const Step& step) {
  constexpr hn::CappedTag<float, kMostLanes> kWide;
  const std::size_t lanes = hn::Lanes(kWide);
  if (count < lanes) {
    if constexpr (kMostLanes > 1) ForEachVector<kMostLanes == 4 ? 1 : kMostLanes / 2>(count, step);
    return;
  }
  for (std::size_t i = 0; i + lanes < count; i += lanes) step(kWide, i);
  step(kWide, count - lanes);
}

template <class Tag, class Bytes>
HWY_INLINE auto Widen(Tag tag, Bytes bytes) {
  return hn::ConvertTo(tag, hn::PromoteTo(hn::RebindToSigned<Tag>(), bytes));
}

template <class Tag>
HWY_INLINE auto Noisy(Tag tag, const std::uint8_t* levels, const std::int8_t* noise,
                      float noise_step) {
  return Widen(tag, hn::LoadU(hn::Rebind<std::uint8_t, Tag>(), levels)) +
         hn::Set(tag, noise_step) * Widen(tag, hn::LoadU(hn::Rebind<std::int8_t, Tag>(), noise));
}

template <class Tag>
HWY_INLINE auto Clip(Tag tag, hn::Vec<Tag> levels) {
  return hn::Min(hn::Max(levels, hn::Zero(tag)), hn::Set(tag, 255));
}

}  // namespace

void SplitChannelsKernel(const std::uint8_t* rgb, std::span<float> red, float* green, float* blue,
                         std::array<LevelMap, 3> maps) {
  constexpr hn::ScalableTag<float> kFloats;
  const std::array lines{red.data(), green, blue};
  for (std::size_t i = 0; i < red.size(); i += PixelPacker::kPixels) {
    const std::size_t left = red.size() - i;
    const auto levels = PixelPacker::Read(rgb + 3 * i, static_cast<int>(left));
    HWY_UNROLL(3)
    for (std::size_t channel = 0; channel < 3; ++channel) {
      const auto mapped =
          hn::ConvertTo(kFloats, levels[channel]) * hn::Set(kFloats, maps[channel].gain) +
          hn::Set(kFloats, maps[channel].offset);
      if (left >= PixelPacker::kPixels) {
        hn::StoreU(mapped, kFloats, lines[channel] + i);
      } else {
        hn::StoreN(mapped, kFloats, lines[channel] + i, left);
      }
    }
  }
}

void JoinChannelsKernel(std::span<const float> red, const float* green, const float* blue,
                        std::uint8_t* rgb) {
  constexpr hn::ScalableTag<float> kFloats;
  for (std::size_t i = 0; i < red.size(); i += PixelPacker::kPixels) {
    const std::size_t left = red.size() - i;
    const auto rounded = [&](const float* levels) HWY_ATTR {
      return hn::NearestInt(Clip(kFloats, left >= PixelPacker::kPixels
                                              ? hn::LoadU(kFloats, levels + i)
                                              : hn::LoadN(kFloats, levels + i, left)));
    };
    PixelPacker::Write(rounded(red.data()), rounded(green), rounded(blue), static_cast<int>(left),
                       rgb + 3 * i);
  }
}

void BlendNeighboursKernel(std::span<const float> levels, int skipped, const int* firsts,
                           const float* weights, std::span<float> out) {
  constexpr hn::CappedTag<float, 16> kFloats;
  constexpr hn::RebindToSigned<decltype(kFloats)> kInts;
  constexpr auto kLanes = static_cast<int>(hn::MaxLanes(kFloats));
  int i = 0;
  // While a vector's sources lie within two, they are shuffled into place.
  for (; i + kLanes <= std::ssize(out) && kLanes > 1; i += kLanes) {
    const int start = std::min<int>(firsts[i] - skipped, std::ssize(levels) - 2 * kLanes);
    if (start < 0 || firsts[i + kLanes - 1] - skipped + 1 - start >= 2 * kLanes) break;
    const auto places = hn::LoadU(kInts, firsts + i) - hn::Set(kInts, skipped + start);
    const auto source = [&](int tap) HWY_ATTR {
      return hn::TwoTablesLookupLanes(kFloats, hn::LoadU(kFloats, &levels[start]),
                                      hn::LoadU(kFloats, &levels[start + kLanes]),
                                      hn::IndicesFromVec(kFloats, places + hn::Set(kInts, tap)));
    };
    hn::Vec<decltype(kFloats)> of_first, of_second;
    hn::LoadInterleaved2(kFloats, weights + std::ptrdiff_t{2} * i, of_first, of_second);
    hn::StoreU(of_first * source(0) + of_second * source(1), kFloats, &out[i]);
  }
  for (std::ptrdiff_t k = i; k < std::ssize(out); ++k)
    out[k] = weights[2 * k] * levels[firsts[k] - skipped] +
             weights[2 * k + 1] * levels[firsts[k] - skipped + 1];
}

int FloatLanesKernel() { return static_cast<int>(hn::Lanes(hn::ScalableTag<float>())); }

void MapNoisyLevelsKernel(const std::uint8_t* levels, const std::int8_t* noise, float noise_step,
                          LevelMap map, std::span<float> out) {
  ForEachVector(out.size(), [=](auto tag, std::size_t i) HWY_ATTR {
    hn::StoreU(Clip(tag, Noisy(tag, levels + i, noise + i, noise_step)) * hn::Set(tag, map.gain) +
                   hn::Set(tag, map.offset),
               tag, out.data() + i);
  });
}

void AddNoiseKernel(const std::uint8_t* levels, const std::int8_t* noise, float noise_step,
                    std::span<float> out) {
  ForEachVector(out.size(), [=](auto tag, std::size_t i) HWY_ATTR {
    hn::StoreU(Noisy(tag, levels + i, noise + i, noise_step), tag, out.data() + i);
  });
}

void MapClippedLevelsKernel(const float* levels, LevelMap map, std::span<float> out) {
  ForEachVector(out.size(), [=](auto tag, std::size_t i) HWY_ATTR {
    hn::StoreU(
        Clip(tag, hn::LoadU(tag, levels + i)) * hn::Set(tag, map.gain) + hn::Set(tag, map.offset),
        tag, out.data() + i);
  });
}

void MaskClippedKernel(const float* levels, const float* gradient, float gain,
                       std::span<float> out) {
  ForEachVector(out.size(), [=](auto tag, std::size_t i) HWY_ATTR {
    const auto level = hn::LoadU(tag, levels + i);
    hn::StoreU(hn::IfThenElseZero(Clip(tag, level) == level,
                                  hn::LoadU(tag, gradient + i) * hn::Set(tag, gain)),
               tag, out.data() + i);
  });
}

}  // namespace skidpad::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace skidpad {

HWY_EXPORT(SplitChannelsKernel);
HWY_EXPORT(JoinChannelsKernel);
HWY_EXPORT(BlendNeighboursKernel);
HWY_EXPORT(FloatLanesKernel);
HWY_EXPORT(MapNoisyLevelsKernel);
HWY_EXPORT(AddNoiseKernel);
HWY_EXPORT(MapClippedLevelsKernel);
HWY_EXPORT(MaskClippedKernel);

void SplitChannels(const std::uint8_t* rgb, std::span<float> red, float* green, float* blue,
                   const std::array<LevelMap, 3>& maps) {
  HWY_DYNAMIC_DISPATCH(SplitChannelsKernel)(rgb, red, green, blue, maps);
}

void JoinChannels(std::span<const float> red, const float* green, const float* blue,
                  std::uint8_t* rgb) {
  HWY_DYNAMIC_DISPATCH(JoinChannelsKernel)(red, green, blue, rgb);
}

void BlendNeighbours(std::span<const float> levels, int skipped, const int* firsts,
                     const float* weights, std::span<float> out) {
  HWY_DYNAMIC_DISPATCH(BlendNeighboursKernel)(levels, skipped, firsts, weights, out);
}

int FloatLanes() { return HWY_DYNAMIC_DISPATCH(FloatLanesKernel)(); }

void MapNoisyLevels(const std::uint8_t* levels, const std::int8_t* noise, float noise_step,
                    LevelMap map, std::span<float> out) {
  HWY_DYNAMIC_DISPATCH(MapNoisyLevelsKernel)(levels, noise, noise_step, map, out);
}

void AddNoise(const std::uint8_t* levels, const std::int8_t* noise, float noise_step,
              std::span<float> out) {
  HWY_DYNAMIC_DISPATCH(AddNoiseKernel)(levels, noise, noise_step, out);
}

void MapClippedLevels(const float* levels, LevelMap map, std::span<float> out) {
  HWY_DYNAMIC_DISPATCH(MapClippedLevelsKernel)(levels, map, out);
}

void MaskClipped(const float* levels, const float* gradient, float gain, std::span<float> out) {
  HWY_DYNAMIC_DISPATCH(MaskClippedKernel)(levels, gradient, gain, out);
}

}  // namespace skidpad
#endif
