#include "skidpad/stats/rank_tests.h"

#include <algorithm>
#include <boost/math/distributions/chi_squared.hpp>

namespace skidpad {

RankTest KruskalWallis(const std::vector<std::vector<double>>& groups) {
  std::vector<double> pooled;
  for (const auto& group : groups) pooled.insert(pooled.end(), group.begin(), group.end());
  std::ranges::sort(pooled);
  const auto count = static_cast<double>(pooled.size());
  double between = 0;
  double total = 0;
  int used = 0;
  for (const auto& group : groups) {
    if (group.empty()) continue;
    ++used;
    double sum = 0;
    for (const double value : group) {
      const auto ties = std::ranges::equal_range(pooled, value);
      const double from_middle =
          (static_cast<double>((ties.begin() - pooled.begin()) + (ties.end() - pooled.begin())) -
           count) /
          2;
      sum += from_middle;
      total += from_middle * from_middle;
    }
    between += sum * sum / static_cast<double>(group.size());
  }
  if (used < 2 || total == 0) return {};
  const double statistic = (count - 1) * between / total;
  return {statistic, cdf(complement(boost::math::chi_squared(used - 1), statistic))};
}

}  // namespace skidpad
