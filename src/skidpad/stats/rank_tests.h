#pragma once

#include <vector>

namespace skidpad {

struct RankTest {
  double statistic = 0;
  double p_value = 1;
};

// Whether the groups differ, corrected for ties, with the chi-squared approximation. Empty groups
// are left out. With fewer than two, or if all values are equal, p is 1.
RankTest KruskalWallis(const std::vector<std::vector<double>>& groups);

}  // namespace skidpad
