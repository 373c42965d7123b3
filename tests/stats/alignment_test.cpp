#include "skidpad/base/rng.h"
#include "skidpad/stats/equivalence.h"
#include "skidpad/stats/intervals.h"
#include "skidpad/stats/summary.h"
#include "skidpad/stats/t_tests.h"
#include "support/support.h"

namespace skidpad {
namespace {

constexpr Interval kDefensive{0.92, 0.98};
constexpr Interval kAggressive{0.45, 0.55};
// For each photo of the paper's Table 2, the share of its masks that leave the answer alone.
const std::vector<double> kSurvival{0, 0, 2.0 / 3, 0, 1.0 / 3, 0, 0, 1.0 / 3, 0, 0};
const std::vector<double> kFiveInTen{1, 0, 1, 0, 1, 0, 1, 0, 1, 0};

TEST(TTest, MatchesSciPy) {
  // scipy.stats.ttest_1samp, and its confidence_interval(0.9).
  EXPECT_NEAR(*OneSampleTTest(kSurvival, 0.5), 0.0007647182481054, 1e-12);
  EXPECT_NEAR(*OneSampleTTest(kSurvival, 0.95), 1.513830065291e-06, 1e-14);
  EXPECT_NEAR(MeanInterval(kSurvival, 0.9).low, -0.00177217324375, 1e-12);
  EXPECT_NEAR(MeanInterval(kSurvival, 0.9).high, 0.2684388399104, 1e-12);
  EXPECT_EQ(OneSampleTTest(std::vector{0.5}, 0.5), std::nullopt);
  EXPECT_EQ(OneSampleTTest(std::vector{1.0, 1.0}, 0.5), 0);
}

TEST(Equivalence, ThePapersTableMatchesNeitherDriver) {
  EXPECT_NEAR(Mean(kSurvival), 0.133, 5e-4);
  EXPECT_NEAR(SampleDeviation(kSurvival) / std::sqrt(10), 0.0737, 5e-5);
  EXPECT_EQ(TestEquivalence(kSurvival, kDefensive, 0.05), Equivalence::kOutside);
  EXPECT_EQ(TestEquivalence(kSurvival, kAggressive, 0.05), Equivalence::kOutside);
}

TEST(Equivalence, FiveStopsInTenPassTheTTestAndProveNothing) {
  EXPECT_DOUBLE_EQ(*OneSampleTTest(kFiveInTen, 0.5), 1);
  EXPECT_NEAR(ShareInterval(kFiveInTen, 0.9).low, 0.27, 0.005);
  EXPECT_NEAR(ShareInterval(kFiveInTen, 0.9).high, 0.73, 0.005);
  EXPECT_EQ(TestEquivalence(kFiveInTen, kAggressive, 0.05), Equivalence::kInconclusive);
}

TEST(Equivalence, TheIntervalIsWilsonsForYesOrNo) {
  for (const std::size_t hits : {0, 3, 19, 20}) {
    std::vector<double> shares(20);
    std::fill_n(shares.begin(), hits, 1);
    EXPECT_NEAR(ShareInterval(shares, 0.95).low, WilsonInterval(hits, 20).low, 1e-4);
    EXPECT_NEAR(ShareInterval(shares, 0.95).high, WilsonInterval(hits, 20).high, 1e-4);
  }
}

TEST(Equivalence, SampleSizesFollowTheTextbookFormula) {
  EXPECT_EQ(SamplesForPower(0.5, 0.5 * 0.5, kAggressive, 0.05), 857);
  EXPECT_EQ(SamplesForPower(0.95, 0.95 * 0.05, kDefensive, 0.05), 452);
  EXPECT_EQ(SamplesToSettle(kFiveInTen, kAggressive, 0.05), 857);
  EXPECT_EQ(SamplesForPower(0.55, 0.1, kAggressive, 0.05), std::nullopt);
}

TEST(Equivalence, RareHardPhotosSeldomEscapeTheIntervalThoughTheyEscapeStudents) {
  constexpr int kRepeats = 2000;
  constexpr double kTrueMean = 0.9 * 0.95 + 0.1 * 0.2;
  Rng rng(3);
  int ours = 0;
  int students = 0;
  for (int i = 0; i < kRepeats; ++i) {
    std::vector<double> shares(10);
    for (double& share : shares) share = (rng.Chance(0.1) ? 0.2 : 0.95) + rng.Uniform(-0.03, 0.03);
    ours += ShareInterval(shares, 0.9).Contains(kTrueMean) ? 1 : 0;
    students += MeanInterval(shares, 0.9).Contains(kTrueMean) ? 1 : 0;
  }
  EXPECT_GT(ours, 0.9 * kRepeats);
  EXPECT_LT(students, 0.7 * kRepeats);
}

TEST(Equivalence, ThePromisedCountSettlesItFourTimesInFive) {
  Rng rng(4);
  const auto draw = [&](std::size_t count) {
    std::vector<double> shares(count);
    for (double& share : shares) share = rng.Uniform(0.1, 0.9);
    return shares;
  };
  std::vector<double> even(20);
  for (std::size_t i = 0; i < even.size(); ++i) even[i] = 0.12 + 0.04 * static_cast<double>(i);
  ASSERT_EQ(TestEquivalence(even, kAggressive, 0.05), Equivalence::kInconclusive);
  const std::size_t count = *SamplesToSettle(even, kAggressive, 0.05);
  int settled = 0;
  for (int i = 0; i < 500; ++i)
    settled += TestEquivalence(draw(count), kAggressive, 0.05) == Equivalence::kInside ? 1 : 0;
  EXPECT_NEAR(settled, 400, 30);
}

}  // namespace
}  // namespace skidpad
