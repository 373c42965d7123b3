#include "skidpad/methods/assessment/effect.h"
#include "skidpad/sim/optics.h"

namespace skidpad::assessment {

// Daylight goes, and headlamps keep the reflective sign brighter than the rest. The fewer photons
// make the picture noisy.
void Night(Easel& easel) {
  const double daylight = easel.Level({0.4, 0.15, 0.05, 0.018, 0.006});
  const Rgb ambient = kNightLight * daylight;
  const Rgb headlamps = kHeadlampLight * std::pow(daylight, 0.6);
  const double noise = easel.Level({0.004, 0.008, 0.012, 0.016, 0.02});
  Rng& rng = easel.rng;
  easel.picture.Shade(easel.picture.Whole(), [&](Vec2 place, Rgb pixel) {
    const Rgb lit = pixel * Mix(ambient, headlamps, easel.sign.CoverAt(place));
    std::uint64_t bits = rng.Bits();
    const auto noisy = [&](float level) {
      // The difference of two random bytes has a deviation of 104.5.
      const int draw = static_cast<int>(bits & 255U) - static_cast<int>(bits >> 8U & 255U);
      bits >>= 16U;
      return static_cast<float>(level + noise * std::sqrt(level + 0.002F) * draw / 104.5);
    };
    return Rgb{noisy(lit.r), noisy(lit.g), noisy(lit.b)};
  });
}

}  // namespace skidpad::assessment
