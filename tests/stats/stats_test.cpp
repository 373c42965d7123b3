
#include "skidpad/stats/intervals.h"
#include "skidpad/stats/rank_tests.h"
#include "skidpad/stats/regression.h"
#include "support/support.h"

namespace skidpad {
namespace {

// Newcombe (1998), "Two-sided confidence intervals for the single proportion", method 3.
TEST(WilsonInterval, MatchesPublishedExamples) {
  EXPECT_NEAR(WilsonInterval(81, 263).low, 0.2553, 5e-5);
  EXPECT_NEAR(WilsonInterval(81, 263).high, 0.3662, 5e-5);
  EXPECT_EQ(WilsonInterval(0, 20).low, 0);
  EXPECT_NEAR(WilsonInterval(0, 20).high, 0.1611, 5e-5);
}

// The examples in SciPy's documentation of `kruskal`; the second has ties.
TEST(KruskalWallis, MatchesScipy) {
  EXPECT_NEAR(KruskalWallis({{1, 3, 5, 7, 9}, {2, 4, 6, 8, 10}}).p_value, 0.6015081344, 1e-9);
  EXPECT_NEAR(KruskalWallis({{1, 1, 1}, {2, 2, 2}, {2, 2}}).statistic, 7, 1e-9);
  EXPECT_NEAR(KruskalWallis({{1, 1, 1}, {2, 2, 2}, {2, 2}}).p_value, 0.0301973834, 1e-9);
  EXPECT_EQ(KruskalWallis({{1, 1}, {1}}).p_value, 1);
}

TEST(FitLine, MatchesAnscombesFirstSet) {
  const std::vector<Vec2> points{{10, 8.04},  {8, 6.95},  {13, 7.58}, {9, 8.81},
                                 {11, 8.33},  {14, 9.96}, {6, 7.24},  {4, 4.26},
                                 {12, 10.84}, {7, 4.82},  {5, 5.68}};
  EXPECT_NEAR(FitLine(points).slope, 0.5, 1e-3);
  EXPECT_NEAR(FitLine(points).correlation, 0.816, 1e-3);
}

TEST(FitLine, AConstantHasNoCorrelation) {
  EXPECT_EQ(FitLine(std::vector<Vec2>{{1, 0.1}, {2, 0.1}, {4, 0.1}}).correlation, 0);
}

}  // namespace
}  // namespace skidpad
