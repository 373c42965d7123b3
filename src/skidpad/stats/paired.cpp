#include "skidpad/stats/paired.h"

#include <algorithm>
#include <boost/math/distributions/normal.hpp>

#include "skidpad/stats/summary.h"
#include "skidpad/stats/t_tests.h"

namespace skidpad {

PairedChange MeanChange(std::span<const double> differences, double confidence) {
  return {Mean(differences), MeanInterval(differences, confidence)};
}

PairedChange RateChange(std::span<const double> differences, double confidence) {
  const double count = static_cast<double>(differences.size()) + 2;
  const double up = static_cast<double>(std::ranges::count(differences, 1)) + 0.5;
  const double down = static_cast<double>(std::ranges::count(differences, -1)) + 0.5;
  const double half = quantile(boost::math::normal(), (1 + confidence) / 2) *
                      std::sqrt(up + down - (up - down) * (up - down) / count) / count;
  const double centre = (up - down) / count;
  return {Mean(differences), {std::max(-1.0, centre - half), std::min(1.0, centre + half)}};
}

}  // namespace skidpad
