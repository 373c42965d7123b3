#include "skidpad/stats/rank_tests.h"

#include <algorithm>
#include <boost/math/distributions/chi_squared.hpp>
#include <map>
#include <numbers>

#include "skidpad/base/order.h"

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

RankTest MannWhitney(std::span<const double> first, std::span<const double> second) {
  if (first.empty() || second.empty()) return {};
  const auto pairs = static_cast<double>(first.size() * second.size());
  const double u = VarghaDelaney(first, second) * pairs;
  std::map<double, double> ties;
  for (const auto sample : {first, second}) {
    for (const double value : sample) ++ties[value];
  }
  const auto count = static_cast<double>(first.size() + second.size());
  double tied = 0;
  for (const auto& [value, size] : ties) tied += size * size * size - size;
  if (ties.size() == 1) return {u};
  const double deviation = std::sqrt(pairs / 12 * (count + 1 - tied / (count * (count - 1))));
  const double z = (std::abs(u - pairs / 2) - 0.5) / deviation;
  return {u, std::min(1.0, std::erfc(z / std::numbers::sqrt2))};
}

double VarghaDelaney(std::span<const double> first, std::span<const double> second) {
  if (first.empty() || second.empty()) return 0.5;
  std::vector<double> sorted(second.begin(), second.end());
  std::ranges::sort(sorted);
  double wins = 0;
  for (const double value : first) {
    const auto ties = std::ranges::equal_range(sorted, value);
    wins +=
        static_cast<double>(ties.begin() - sorted.begin()) + static_cast<double>(ties.size()) / 2;
  }
  return wins / static_cast<double>(first.size() * second.size());
}

std::vector<double> HolmAdjusted(std::span<const double> p_values) {
  std::vector<double> adjusted(p_values.size());
  double highest = 0;
  auto left = static_cast<double>(p_values.size());
  for (const std::size_t i : RisingOrder(p_values)) {
    highest = std::max(highest, std::min(1.0, p_values[i] * left--));
    adjusted[i] = highest;
  }
  return adjusted;
}

}  // namespace skidpad
