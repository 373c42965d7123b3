#include "skidpad/stats/summary.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace skidpad {

double Mean(std::span<const double> values) {
  if (values.empty()) return 0;
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

double PopulationDeviation(std::span<const double> values) {
  const double mean = Mean(values);
  return std::sqrt(Mean(Column(values, [&](double value) { return std::pow(value - mean, 2); })));
}

double SampleDeviation(std::span<const double> values) {
  const auto count = static_cast<double>(values.size());
  return count < 2 ? 0 : PopulationDeviation(values) * std::sqrt(count / (count - 1));
}

double Quantile(std::vector<double> values, double share) {
  if (values.empty()) return 0;
  std::ranges::sort(values);
  const double place = share * static_cast<double>(values.size() - 1);
  const auto below = static_cast<std::size_t>(place);
  return std::lerp(values[below], values[std::min(below + 1, values.size() - 1)],
                   place - static_cast<double>(below));
}

}  // namespace skidpad
