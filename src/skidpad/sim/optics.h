#pragma once

#include "skidpad/sim/lighting.h"

namespace skidpad {

// What the hazards of a drive share with the assessment's effects on photos.

inline constexpr Rgb kLowSunlight{1, 0.9F, 0.72F};
inline constexpr Rgb kNightLight{0.8F, 0.92F, 1.2F};
inline constexpr Rgb kHeadlampLight{1, 0.94F, 0.8F};
inline constexpr Rgb kMud{0.2F, 0.13F, 0.07F};

// Light scattered in a lens falls off as the square of the angle from the sun, here in its radii.
template <class Number>
constexpr Number Scattered(Number angle_squared) {
  return 1 / (1 + angle_squared);
}

}  // namespace skidpad
