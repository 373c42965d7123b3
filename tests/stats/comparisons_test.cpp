#include "skidpad/stats/classification.h"
#include "skidpad/stats/rank_tests.h"
#include "skidpad/stats/summary.h"
#include "support/support.h"

namespace skidpad {
namespace {

using testing::DoubleEq;

// tests/cli/test_contest.py also holds a whole contest's tests against SciPy.
TEST(MannWhitney, CountsTiesAsHalves) {
  const std::vector<double> first{1, 2, 2, 5};
  const std::vector<double> second{2, 3, 0};
  EXPECT_EQ(MannWhitney(first, second).statistic, 7);
  EXPECT_DOUBLE_EQ(VarghaDelaney(first, second), 7.0 / 12);
  EXPECT_EQ(MannWhitney(std::vector{1.0, 1.0}, std::vector{1.0}).p_value, 1);
}

TEST(Holm, StepsDownAndNeverFalls) {
  EXPECT_THAT(
      HolmAdjusted(std::vector{0.01, 0.04, 0.03, 0.005, 0.9}),
      ElementsAre(DoubleEq(0.04), DoubleEq(0.09), DoubleEq(0.09), DoubleEq(0.025), DoubleEq(0.9)));
}

TEST(Summary, QuantilesInterpolate) {
  EXPECT_EQ(Quantile({4, 1, 2, 3}, 0.25), 1.75);
  EXPECT_DOUBLE_EQ(SampleDeviation(std::vector{1.0, 3.0}), std::sqrt(2));
}

TEST(Classification, ScoresFollowFromTheCounts) {
  const ClassifierScores scores =
      ScoreClassifier(std::vector{0.9, 0.8, 0.7, 0.4, 0.1}, {true, false, false, true, false});
  EXPECT_THAT(
      (std::array{scores.accuracy, scores.precision, scores.recall, scores.f1, scores.auroc}),
      ElementsAre(DoubleEq(0.4), DoubleEq(1.0 / 3), DoubleEq(0.5), DoubleEq(0.4),
                  DoubleEq(4.0 / 6)));
  EXPECT_FALSE(AreaUnderRoc(std::vector{0.1}, {true}));
}

TEST(Classification, FoldsShareOutARareClass) {
  std::vector<bool> labels(50);
  std::fill_n(labels.begin(), 5, true);
  Rng rng(1);
  const std::vector<int> folds = StratifiedFolds(labels, 5, rng);
  EXPECT_THAT(std::span(folds).first(5), testing::UnorderedElementsAre(0, 1, 2, 3, 4));
  EXPECT_EQ(std::ranges::count(folds, 3), 10);
}

}  // namespace
}  // namespace skidpad
