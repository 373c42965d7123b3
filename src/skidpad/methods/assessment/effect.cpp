#include "skidpad/methods/assessment/effect.h"

namespace skidpad::assessment {

void Fading(Easel&), Dirt(Easel&), Stickers(Easel&), Graffiti(Easel&), Occlusion(Easel&),
    Shadow(Easel&), Tilt(Easel&), Fog(Easel&), Rain(Easel&), Snow(Easel&), Glare(Easel&),
    Night(Easel&), MotionBlur(Easel&), BackgroundBlur(Easel&), Removal(Easel&);

std::span<const Effect> Effects() {
  using enum Effect::Reach;
  static constexpr auto kEffects = std::to_array<Effect>({
      {"fading", kSign, Fading},
      {"dirt", kSign, Dirt},
      {"stickers", kSign, Stickers},
      {"graffiti", kSign, Graffiti},
      {"occlusion", kAnywhere, Occlusion},
      {"shadow", kSign, Shadow},
      {"tilt", kAnywhere, Tilt},
      {"fog", kAnywhere, Fog},
      {"rain", kAnywhere, Rain},
      {"snow", kAnywhere, Snow},
      {"glare", kAnywhere, Glare},
      {"night", kAnywhere, Night},
      {"motion-blur", kAnywhere, MotionBlur},
      {"background-blur", kBackground, BackgroundBlur},
      {"removal", kBackground, Removal, /*needs_other_object=*/true},
  });
  return kEffects;
}

namespace {

// The level that a tenth of the area exceeds, in its strongest channel.
double BrightLevel(const Picture& picture, const Area& area) {
  constexpr int kSteps = 24;
  const Area part = area.Within(picture.Whole());
  std::vector<float> levels;
  for (int row = 0; row < kSteps; ++row) {
    for (int column = 0; column < kSteps; ++column) {
      const Vec2 offset{part.half().x * (2 * column + 1), part.half().y * (2 * row + 1)};
      const Rgb pixel = Sample(picture, part.low + offset / kSteps);
      levels.push_back(std::max({pixel.r, pixel.g, pixel.b}));
    }
  }
  const auto bright = levels.begin() + std::ssize(levels) * 9 / 10;
  std::ranges::nth_element(levels, bright);
  return std::max(*bright, 0.02F);
}

}  // namespace

double Easel::SignLight() const {
  return BrightLevel(picture, Area::Around(sign.box.centre(), sign.box.half() * 0.7));
}

double Easel::SceneLight() const { return BrightLevel(picture, picture.Whole()); }

Image Synthesise(const Effect& effect, const View& view, int severity, std::uint64_t seed) {
  Easel easel{ToPicture(view.image), view.sign, view.others, severity, Rng(seed, effect.name)};
  effect.draw(easel);
  return ToImage(easel.picture);
}

}  // namespace skidpad::assessment
