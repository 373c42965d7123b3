#include "skidpad/stats/t_tests.h"

#include <boost/math/distributions/students_t.hpp>

#include "skidpad/stats/summary.h"

namespace skidpad {
namespace {

double StandardError(std::span<const double> values) {
  return SampleDeviation(values) / std::sqrt(static_cast<double>(values.size()));
}

boost::math::students_t Student(std::span<const double> values) {
  return {static_cast<double>(values.size() - 1)};
}

}  // namespace

std::optional<double> OneSampleTTest(std::span<const double> values, double mean) {
  constexpr double kRounding = 1e-14;
  if (values.size() < 2) return std::nullopt;
  const double difference = std::abs(Mean(values) - mean);
  if (StandardError(values) < kRounding)
    return difference < kRounding ? std::nullopt : std::optional(0.0);
  return 2 * cdf(complement(Student(values), difference / StandardError(values)));
}

Interval MeanInterval(std::span<const double> values, double confidence) {
  const double half = quantile(Student(values), (1 + confidence) / 2) * StandardError(values);
  return {Mean(values) - half, Mean(values) + half};
}

}  // namespace skidpad
