#pragma once

#include <span>

#include "skidpad/methods/assessment/view.h"

namespace skidpad::assessment {

inline constexpr int kSeverities = 5;

// What an effect works on. Lengths should follow the sign's size or the picture's, so that the
// effect looks the same at any resolution.
struct Easel {
  Picture picture;
  Sign sign;
  std::vector<Area> others;
  int severity = 1;
  // The same stream at every severity, so that each adds to the one before.
  Rng rng;

  // The entry for this severity.
  [[nodiscard]] double Level(const std::array<double, kSeverities>& levels) const {
    return levels.at(severity - 1);
  }
  [[nodiscard]] double side_px() const { return std::min(picture.width, picture.height); }
  // How bright white is on the sign, and in the whole scene: the light for anything that is added.
  [[nodiscard]] double SignLight() const;
  [[nodiscard]] double SceneLight() const;

  // Sets the sign's pixels to `shade(local place, value)`.
  template <class Shader>
  void ShadeSign(const Shader& shade) {
    picture.Shade(sign.box, [&](Vec2 place, Rgb pixel) {
      const double cover = sign.CoverAt(place);
      return cover > 0 ? Mix(pixel, shade(sign.ToLocal(place), pixel), cover) : pixel;
    });
  }
};

struct Effect {
  enum class Reach { kSign, kBackground, kAnywhere };

  std::string_view name;
  Reach reach;  // The pixels that it may change.
  void (*draw)(Easel&);
  bool needs_other_object = false;
};

std::span<const Effect> Effects();

Image Synthesise(const Effect& effect, const View& view, int severity, std::uint64_t seed);

}  // namespace skidpad::assessment
