#include "skidpad/stats/equivalence.h"

#include <algorithm>
#include <boost/math/distributions/normal.hpp>
#include <ranges>

#include "skidpad/stats/summary.h"

namespace skidpad {
namespace {

constexpr double kPower = 0.8;
constexpr std::size_t kMostSamples = 10'000'000;
const boost::math::normal kNormal;

// The p that is z standard errors below the mean, where the variance is that of the shares with
// enough zeros mixed in to have mean p. That variance is p (k - p), with k = E[x^2] / E[x].
double LowerEnd(double mean, double variance, double count, double z) {
  if (mean <= 0) return 0;
  const double weight = z * z / count;
  const double middle = mean + weight * (mean + variance / mean) / 2;
  const double root = std::sqrt(std::max(middle * middle - (1 + weight) * mean * mean, 0.0));
  return (middle - root) / (1 + weight);
}

Interval IntervalAt(double mean, double variance, std::size_t count, double confidence) {
  if (count == 0) return {0, 1};
  const double z = quantile(kNormal, (1 + confidence) / 2);
  const auto n = static_cast<double>(count);
  return {LowerEnd(mean, variance, n, z), 1 - LowerEnd(1 - mean, variance, n, z)};
}

double Variance(std::span<const double> values) {
  return PopulationDeviation(values) * PopulationDeviation(values);
}

// The fewest samples whose interval gives a verdict with enough power. `interval_at(count)` is the
// one around `mean`, and is taken to keep its shape wherever the samples' own mean falls.
template <class IntervalOfCount>
std::optional<std::size_t> Fewest(double mean, double variance, Interval band,
                                  const IntervalOfCount& interval_at) {
  const auto too_few = [&](std::size_t count) {
    const Interval interval = interval_at(count);
    const double error = std::sqrt(std::max(variance, 1e-18) / static_cast<double>(count));
    const auto chance = [&](double room) { return cdf(kNormal, room / error); };
    if (!band.Contains(mean))
      return chance(std::max(band.low - interval.high, interval.low - band.high)) < kPower;
    // No interval can cross 0 or 1.
    const double clear_below = band.low <= 0 ? 1 : chance(interval.low - band.low);
    const double clear_above = band.high >= 1 ? 1 : chance(band.high - interval.high);
    return clear_below + clear_above - 1 < kPower;
  };
  if (too_few(kMostSamples)) return std::nullopt;
  const auto counts = std::views::iota(kLeastEquivalenceSamples, kMostSamples + 1);
  return *std::ranges::partition_point(counts, too_few);
}

}  // namespace

Interval ShareInterval(std::span<const double> shares, double confidence) {
  return IntervalAt(Mean(shares), Variance(shares), shares.size(), confidence);
}

Equivalence TestEquivalence(std::span<const double> shares, Interval band, double alpha) {
  if (shares.size() < kLeastEquivalenceSamples) return Equivalence::kInconclusive;
  const Interval interval = ShareInterval(shares, 1 - 2 * alpha);
  if (band.Contains(interval.low) && band.Contains(interval.high)) return Equivalence::kInside;
  return interval.high < band.low || interval.low > band.high ? Equivalence::kOutside
                                                              : Equivalence::kInconclusive;
}

std::optional<std::size_t> SamplesForPower(double mean, double variance, Interval band,
                                           double alpha) {
  return Fewest(mean, variance, band, [&](std::size_t count) {
    const double half =
        quantile(kNormal, 1 - alpha) * std::sqrt(variance / static_cast<double>(count));
    return Interval{mean - half, mean + half};
  });
}

std::optional<std::size_t> SamplesToSettle(std::span<const double> shares, Interval band,
                                           double alpha) {
  const double mean = Mean(shares);
  const double variance = Variance(shares);
  const std::optional<std::size_t> by_normal = SamplesForPower(mean, variance, band, alpha);
  const std::optional<std::size_t> by_score = Fewest(mean, variance, band, [&](std::size_t count) {
    return IntervalAt(mean, variance, count, 1 - 2 * alpha);
  });
  return by_normal && by_score ? std::max(by_normal, by_score) : std::nullopt;
}

}  // namespace skidpad
