#pragma once

#include <functional>
#include <span>
#include <vector>

namespace skidpad {

// Each gives 0 for too few values.
double Mean(std::span<const double> values);
double PopulationDeviation(std::span<const double> values);
double SampleDeviation(std::span<const double> values);
// Linear between the sorted values, as NumPy's default.
double Quantile(std::vector<double> values, double share);

// `measure` of each item.
template <class Items, class Measure>
std::vector<double> Column(const Items& items, const Measure& measure) {
  std::vector<double> values;
  values.reserve(std::size(items));
  for (const auto& item : items) values.push_back(static_cast<double>(std::invoke(measure, item)));
  return values;
}

}  // namespace skidpad
