#pragma once

#include <span>
#include <vector>

#include "skidpad/base/rng.h"

namespace skidpad {

struct Clustering {
  int count = 0;
  std::vector<int> labels;  // Each point's cluster.
};

// Euclidean clustering. It works on the distances between points, so long vectors cost little.
class PointCloud {
 public:
  // Shorter points are padded with zeros.
  explicit PointCloud(const std::vector<std::vector<double>>& points);

  // The tightest of `starts` runs from k-means++ seeds. Copies of a point stay together, so there
  // may be fewer clusters than asked for.
  [[nodiscard]] Clustering KMeans(int clusters, int starts, Rng& rng) const;
  // The sum of squared distances to the clusters' centres.
  [[nodiscard]] double Inertia(const Clustering& clustering) const;
  // The mean over all points. One that is alone in its cluster scores 0.
  [[nodiscard]] double Silhouette(const Clustering& clustering) const;
  // k-means for k from 2 to one below the number of points, or to 200. A larger k is taken only if
  // its silhouette is better by the share `least_gain`. Under three points make one cluster.
  [[nodiscard]] Clustering BySilhouette(double least_gain, Rng& rng) const;

 private:
  [[nodiscard]] Clustering Seed(int clusters, Rng& rng) const;
  // By cluster and then by point: the sum of `pairs` between the point and the cluster's members.
  [[nodiscard]] std::vector<double> Sums(const std::vector<double>& pairs,
                                         const Clustering& clustering) const;
  // Laid out like Sums.
  [[nodiscard]] std::vector<double> SquaresToCentres(const Clustering& clustering) const;

  std::size_t size_;
  std::vector<double> squares_;
  std::vector<double> distances_;
};

// How some of the points spread over the clusters, each from 0 to 1. With no points both are 0.
struct ClusterSpread {
  double coverage = 0;
  double entropy = 0;
};
ClusterSpread SpreadOver(int clusters, std::span<const int> labels);

}  // namespace skidpad
