#include "skidpad/stats/intervals.h"

#include <boost/math/special_functions/beta.hpp>

namespace skidpad {

double RateUpperBound(std::size_t hits, std::size_t trials, double confidence) {
  if (hits >= trials) return 1;
  return boost::math::ibeta_inv(static_cast<double>(hits + 1), static_cast<double>(trials - hits),
                                confidence);
}

Interval WilsonInterval(std::size_t hits, std::size_t trials) {
  return WilsonIntervalOfRate(
      hits == 0 ? 0 : static_cast<double>(hits) / static_cast<double>(trials), trials);
}

Interval WilsonIntervalOfRate(double rate, std::size_t trials) {
  if (trials == 0) return {0, 1};
  constexpr double kZ = 1.959963984540054;
  const auto count = static_cast<double>(trials);
  const double seen = rate * count;
  const double centre = (seen + kZ * kZ / 2) / (count + kZ * kZ);
  const double half =
      kZ / (count + kZ * kZ) * std::sqrt(seen * (count - seen) / count + kZ * kZ / 4);
  return {rate == 0 ? 0 : centre - half, rate == 1 ? 1 : centre + half};
}

}  // namespace skidpad
