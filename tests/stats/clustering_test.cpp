#include "skidpad/stats/clustering.h"

#include <gtest/gtest.h>

namespace skidpad {
namespace {

TEST(Clustering, InertiaAndSilhouetteMatchAWorkedExample) {
  const PointCloud cloud({{0}, {2, 0}, {10}, {14}, {40}});
  Rng rng(1);
  const Clustering three = cloud.KMeans(3, 10, rng);
  EXPECT_EQ(three.labels, (std::vector{0, 0, 1, 1, 2}));
  EXPECT_NEAR(cloud.Inertia(three), 2 + 8, 1e-9);
  EXPECT_NEAR(cloud.Silhouette(three), (10.0 / 12 + 8.0 / 10 + 5.0 / 9 + 9.0 / 13) / 5, 1e-12);
}

TEST(Clustering, TheSilhouetteFindsFiveBlobs) {
  Rng rng(1);
  std::vector<std::vector<double>> points(50, std::vector<double>(5));
  for (std::size_t i = 0; i < points.size(); ++i) {
    for (double& value : points[i]) value = 0.2 * rng.Normal();
    points[i][i % 5] += 10;
  }
  EXPECT_EQ(PointCloud(points).BySilhouette(0.2, rng).count, 5);
  EXPECT_EQ(PointCloud(points).BySilhouette(5, rng).count, 2);
}

TEST(Clustering, CopiesAndTooFewPointsMakeOneCluster) {
  Rng rng(1);
  EXPECT_EQ(PointCloud(std::vector(6, std::vector{1.0})).BySilhouette(0.2, rng).count, 1);
  EXPECT_EQ(PointCloud({{0}, {9}}).BySilhouette(0.2, rng).count, 1);
}

TEST(Clustering, SpreadIsTheShareOfClustersAndTheNormalisedEntropy) {
  const ClusterSpread spread = SpreadOver(4, std::vector{0, 0, 1, 3});
  EXPECT_DOUBLE_EQ(spread.coverage, 0.75);
  EXPECT_DOUBLE_EQ(spread.entropy, 1.5 / 2);
  EXPECT_EQ(SpreadOver(4, {}).coverage, 0);
  EXPECT_EQ(SpreadOver(1, std::vector{0, 0}).entropy, 0);
}

}  // namespace
}  // namespace skidpad
