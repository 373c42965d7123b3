// Between vectors of levels and pixels of three bytes. Highway includes this once for each
// instruction set. Its own interleaving works on narrow vectors here, and takes twice as long.
#if defined(SKIDPAD_BASE_PIXELS) == defined(HWY_TARGET_TOGGLE)
#ifdef SKIDPAD_BASE_PIXELS
#undef SKIDPAD_BASE_PIXELS
#else
#define SKIDPAD_BASE_PIXELS
#endif

#include <hwy/highway.h>

#include <array>
#include <cstdint>

HWY_BEFORE_NAMESPACE();
namespace skidpad::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

// `left` is how many pixels the row still has. No byte beyond them is touched.
class PixelPacker {
 public:
  static constexpr hn::ScalableTag<std::int32_t> kLevels{};
  static constexpr int kPixels = static_cast<int>(hn::MaxLanes(kLevels));
  using Levels = hn::Vec<decltype(kLevels)>;

  // May spoil the pixels after this vector's, which the next call writes.
  static HWY_INLINE void Write(Levels red, Levels green, Levels blue, int left, std::uint8_t* rgb) {
    static constexpr std::array kOrder{0, 1, 2, 4, 5, 6, 8, 9, 10, 12, 13, 14, 0, 0, 0, 0};
    const Levels fours = hn::Or3(red, hn::ShiftLeft<8>(green), hn::ShiftLeft<16>(blue));
    const Levels threes = hn::TableLookupBytes(
        fours, hn::Dup128VecFromValues(kLevels, 0x04020100, 0x09080605, 0x0E0D0C0A, 0));
    const auto bytes = hn::BitCast(
        kBytes, hn::TableLookupLanes(threes, hn::SetTableIndices(kLevels, kOrder.data())));
    if (3 * left >= 4 * kPixels) {
      hn::StoreU(bytes, kBytes, rgb);
    } else {
      hn::StoreN(bytes, kBytes, rgb, std::size_t{3} * std::min(left, kPixels));
    }
  }

  static HWY_INLINE std::array<Levels, 3> Read(const std::uint8_t* rgb, int left) {
    static constexpr std::array kOrder{0, 1, 2, 0, 3, 4, 5, 0, 6, 7, 8, 0, 9, 10, 11, 0};
    const auto bytes = 3 * left >= 4 * kPixels ? hn::LoadU(kBytes, rgb)
                                               : hn::LoadN(kBytes, rgb, std::size_t{3} * left);
    const Levels fours = hn::TableLookupBytes(
        hn::TableLookupLanes(hn::BitCast(kLevels, bytes),
                             hn::SetTableIndices(kLevels, kOrder.data())),
        hn::Dup128VecFromValues(kLevels, 0x020100, 0x050403, 0x080706, 0x0B0A09));
    const Levels low = hn::Set(kLevels, 0xff);
    return {hn::And(fours, low), hn::And(hn::ShiftRight<8>(fours), low),
            hn::And(hn::ShiftRight<16>(fours), low)};
  }

 private:
  static constexpr hn::ScalableTag<std::uint8_t> kBytes{};
};

}  // namespace skidpad::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
