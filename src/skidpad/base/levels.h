#pragma once

// Vectorised loops over rows of pixel levels. Nothing is fused, so every processor gives the same
// bits.

#include <array>
#include <cstdint>
#include <span>

namespace skidpad {

// out = gain * level + offset
struct LevelMap {
  float gain = 1;
  float offset = 0;
};

// `rgb` holds three bytes for each value of the rows.
void SplitChannels(const std::uint8_t* rgb, std::span<float> red, float* green, float* blue,
                   const std::array<LevelMap, 3>& maps = {});

// The reverse, with each level clipped and rounded.
void JoinChannels(std::span<const float> red, const float* green, const float* blue,
                  std::uint8_t* rgb);

// How many floats the widest vectors in use hold.
int FloatLanes();

// out = map(clip(level + noise_step * noise)), where clip keeps to 0..255.
void MapNoisyLevels(const std::uint8_t* levels, const std::int8_t* noise, float noise_step,
                    LevelMap map, std::span<float> out);
// out = level + noise_step * noise
void AddNoise(const std::uint8_t* levels, const std::int8_t* noise, float noise_step,
              std::span<float> out);
// out = map(clip(level))
void MapClippedLevels(const float* levels, LevelMap map, std::span<float> out);
// out = gain * gradient where the level needs no clipping, and otherwise 0.
void MaskClipped(const float* levels, const float* gradient, float gain, std::span<float> out);

// Each output is a pair of weights times two neighbours, from its entry of `firsts` on. Those rise,
// and count from `skipped` places before `levels`.
void BlendNeighbours(std::span<const float> levels, int skipped, const int* firsts,
                     const float* weights, std::span<float> out);

}  // namespace skidpad
