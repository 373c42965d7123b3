#include "skidpad/sim/lighting.h"

namespace skidpad {
namespace {

constexpr double kClearVisibilityM = 2500;
constexpr double kFoggiestVisibilityM = 40;

// Smooth random bumps of three sizes, closing around the compass.
std::vector<float> RidgeHeights(double peak, Rng& rng) {
  constexpr std::size_t kSteps = Lighting::kRidgeSteps;
  std::vector<float> heights(kSteps);
  double amplitude = peak * 0.7;
  for (const std::size_t bump_count : {16, 64, 128}) {
    std::vector<double> bumps(bump_count);
    for (double& bump : bumps) bump = amplitude * rng.Uniform();
    const std::size_t width = kSteps / bump_count;
    for (std::size_t i = 0; i < kSteps; ++i) {
      const double share = static_cast<double>(i % width) / static_cast<double>(width);
      heights[i] += static_cast<float>(std::lerp(
          bumps[i / width], bumps[(i / width + 1) % bump_count], share * share * (3 - 2 * share)));
    }
    amplitude /= 3.5;
  }
  return heights;
}

}  // namespace

Lighting::Lighting(const Conditions& conditions) {
  Rng rng(conditions.seed, "lighting");
  const auto between = [&](Rgb a, Rgb b) { return Mix(a, b, rng.Uniform()); };
  const double dusk = conditions["dusk"];
  const double fog = conditions["fog"];
  const double sunset = dusk * dusk;
  const double overcast = rng.Uniform() * rng.Uniform();

  light = between({1.02F, 1, 0.95F}, {0.96F, 0.99F, 1.02F}) *
          Mix({1, 1, 1}, {0.52F, 0.43F, 0.44F}, dusk);
  light = light * (rng.Uniform(0.92, 1.05) - 0.1 * overcast);
  to_sun = Direction(rng.Uniform(0, 2 * kPi));
  shadow_strength = static_cast<float>(0.42 * (1 - overcast) * (1 - 0.7 * dusk) * (1 - fog));
  shadow_length = static_cast<float>(rng.Uniform(0.3, 0.8) + dusk);
  extinction_per_m = static_cast<float>(
      3 / (kClearVisibilityM * std::pow(kFoggiestVisibilityM / kClearVisibilityM, fog)));

  const Rgb mist = Mix({0.80F, 0.82F, 0.84F}, {0.42F, 0.39F, 0.42F}, dusk);
  const auto far_away = [&](Rgb colour) {
    return Mix(haze, colour, Clearness(150) / 0.83 * (1 - fog * fog));
  };
  haze =
      Mix(Mix({0.76F, 0.85F, 0.94F}, {0.52F, 0.42F, 0.48F}, dusk), mist, std::max(overcast, fog));
  const Rgb blue =
      Mix(between({0.24F, 0.47F, 0.86F}, {0.38F, 0.60F, 0.90F}), {0.10F, 0.13F, 0.30F}, dusk);
  zenith = far_away(Mix(blue, mist * 0.8, overcast));
  glow = far_away(Mix(haze * 1.05, {1, 0.56F, 0.26F}, sunset * (1 - overcast / 2)));
  cloud = far_away(Mix({0.97F, 0.97F, 0.98F}, {0.62F, 0.42F, 0.42F}, dusk) * (1 - 0.15 * overcast));
  cloud_cover = static_cast<float>(rng.Uniform(-0.25, 0.1) + 0.4 * overcast);

  const double shade = rng.Uniform(0.26, 0.46);
  asphalt = light * between({1, 1, 1.06F}, {1.04F, 1, 0.96F}) * shade;
  verge = light * between({0.50F, 0.45F, 0.35F}, {0.44F, 0.43F, 0.38F});
  const Rgb green = between({0.22F, 0.42F, 0.15F}, {0.42F, 0.50F, 0.20F});
  grass = light * green * rng.Uniform(0.85, 1.1);
  dry_grass = light * Mix(green, {0.60F, 0.56F, 0.30F}, rng.Uniform(0.3, 0.8));
  const double wear = rng.Uniform(0, 0.25);
  white_paint = Mix(light * 0.94, asphalt, wear);
  yellow_paint = Mix(light * Rgb{0.95F, 0.78F, 0.16F}, asphalt, wear);
  texture_shift_m = {rng.Uniform(0, 1000), rng.Uniform(0, 1000)};

  ridges[0].colour = far_away(Mix(light * Rgb{0.30F, 0.40F, 0.50F}, haze, 0.55));
  ridges[0].heights = RidgeHeights(rng.Uniform(0.04, 0.16), rng);
  ridges[1].colour = far_away(Mix(grass * 0.75, haze, 0.38));
  ridges[1].heights = RidgeHeights(rng.Uniform(0.015, 0.06), rng);
}

}  // namespace skidpad
