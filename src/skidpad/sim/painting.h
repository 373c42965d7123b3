#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include "skidpad/base/vectorised.h"
#include "skidpad/sim/lighting.h"

namespace skidpad::paint {

// For code that colours one pixel at a time, and that the compiler turns into vectors. It must not
// branch or call the maths library.

inline constexpr int kLanes = 16;
constexpr int Padded(int count) { return (count + kLanes - 1) / kLanes * kLanes; }

// In whole vectors, so it can overrun `end`. No column may read what another writes.
template <class Step>
void ForEachColumn(int first, int end, Step step) {
  const int count = Padded(end - first);
#ifndef __clang__
#pragma GCC ivdep
#endif
  for (int i = 0; i < count; ++i) step(first + i);
}

// Without a branch.
constexpr float Pick(bool first, float a, float b) {
  const std::uint32_t mask = first ? ~0U : 0U;
  return std::bit_cast<float>((std::bit_cast<std::uint32_t>(a) & mask) |
                              (std::bit_cast<std::uint32_t>(b) & ~mask));
}
constexpr float Least(float a, float b) { return a < b ? a : b; }
constexpr float Most(float a, float b) { return a > b ? a : b; }
constexpr float Share(float value) { return Least(Most(value, 0), 1); }
constexpr float Blend(float a, float b, float share) { return a + (b - a) * share; }
constexpr Rgb Blend(Rgb a, Rgb b, float share) {
  return {Blend(a.r, b.r, share), Blend(a.g, b.g, share), Blend(a.b, b.b, share)};
}
constexpr Rgb Times(Rgb a, float factor) { return a * Rgb{factor, factor, factor}; }

// The share of a pixel, `size` wide, that lies within `half` of 0 when its middle is at `offset`.
constexpr float Band(float offset, float half, float size) {
  return Share((Least(offset + size / 2, half) - Most(offset - size / 2, -half)) / size);
}

inline int Cell(float value) {
  return static_cast<int>(std::floor(Least(Most(value, -1e9F), 1e9F)));
}

constexpr std::uint32_t Hash(std::uint32_t seed, int x, int y = 0) {
  std::uint32_t bits = seed + static_cast<std::uint32_t>(x) * 0x9e3779b1U +
                       static_cast<std::uint32_t>(y) * 0x85ebca77U;
  bits = (bits ^ (bits >> 16U)) * 0x7feb352dU;
  return (bits ^ (bits >> 15U)) * 0x846ca68bU;
}

// From 0 to 1.
constexpr float Random(std::uint32_t seed, int x, int y = 0) {
  return static_cast<float>(static_cast<int>(Hash(seed, x, y) >> 8U)) * 0x1p-24F;
}

constexpr float Eased(float share) { return share * share * (3 - 2 * share); }

// Smooth, from 0 to 1, with features one unit wide.
inline float Bumps(std::uint32_t seed, float x) {
  const int cell = Cell(x);
  return Blend(Random(seed, cell), Random(seed, cell + 1), Eased(x - static_cast<float>(cell)));
}

inline float Bumps(std::uint32_t seed, float x, float y) {
  const int column = Cell(x);
  const int row = Cell(y);
  const float right = Eased(x - static_cast<float>(column));
  return Blend(Blend(Random(seed, column, row), Random(seed, column + 1, row), right),
               Blend(Random(seed, column, row + 1), Random(seed, column + 1, row + 1), right),
               Eased(y - static_cast<float>(row)));
}

// The value below which `pattern(x, y)` stays on `share` of the plane.
template <class Pattern>
float Quantile(const Pattern& pattern, double share) {
  std::array<float, 1024> values{};
  for (int i = 0; i < std::ssize(values); ++i)
    values[i] = pattern(200 * Random(1, i), 200 * Random(2, i, 7));
  const auto nth = values.begin() + std::lround(share * (values.size() - 1));
  std::ranges::nth_element(values, nth);
  return *nth;
}

// What a frame's levels are multiplied by, where the light is.
inline float DisplayGain(double light) { return static_cast<float>(std::pow(light, 1 / 2.2)); }

}  // namespace skidpad::paint
