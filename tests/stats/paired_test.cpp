#include "skidpad/stats/paired.h"

#include "skidpad/stats/intervals.h"
#include "support/support.h"

namespace skidpad {
namespace {

TEST(RateUpperBound, LeavesTheStatedChanceOfSoFewHits) {
  EXPECT_NEAR(RateUpperBound(0, 149, 0.95), 1 - std::pow(0.05, 1 / 149.0), 1e-12);
  const double rate = RateUpperBound(1, 40, 0.95);
  EXPECT_NEAR(std::pow(1 - rate, 40) + 40 * rate * std::pow(1 - rate, 39), 0.05, 1e-9);
  EXPECT_EQ(RateUpperBound(0, 0, 0.95), 1);
}

TEST(PairedChanges, CoverTheTruthAboutAsOftenAsTheyClaim) {
  Rng rng(1);
  int means = 0;
  int rates = 0;
  for (int trial = 0; trial < 2000; ++trial) {
    std::vector<double> distances(60);
    std::vector<double> flips(60);
    for (double& distance : distances) distance = rng.Uniform(-0.3, 0.1);
    for (double& flip : flips) flip = rng.Chance(0.2) ? (rng.Chance(0.75) ? 1 : -1) : 0;
    means += MeanChange(distances, 0.9).interval.Contains(-0.1) ? 1 : 0;
    rates += RateChange(flips, 0.9).interval.Contains(0.1) ? 1 : 0;
  }
  EXPECT_NEAR(means / 2000.0, 0.9, 0.025);
  EXPECT_NEAR(rates / 2000.0, 0.9, 0.025);
  EXPECT_GT(RateChange(std::vector<double>(30), 0.95).interval.high, 0.05);
}

}  // namespace
}  // namespace skidpad
