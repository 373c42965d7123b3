#pragma once

#include <span>
#include <vector>

namespace skidpad {

struct RankTest {
  double statistic = 0;
  double p_value = 1;
};

// Whether the groups differ, corrected for ties, with the chi-squared approximation. Empty groups
// are left out. With fewer than two, or if all values are equal, p is 1.
RankTest KruskalWallis(const std::vector<std::vector<double>>& groups);

// The first sample's U, and the two-sided p of the normal approximation, corrected for ties and
// continuity. If a sample is empty or all values are equal, p is 1.
RankTest MannWhitney(std::span<const double> first, std::span<const double> second);

// The chance that a value of `first` exceeds one of `second`, with ties as a half.
double VarghaDelaney(std::span<const double> first, std::span<const double> second);

// Holm's step-down correction for testing them all.
std::vector<double> HolmAdjusted(std::span<const double> p_values);

}  // namespace skidpad
