#include "skidpad/stats/clustering.h"

#include <algorithm>
#include <limits>

namespace skidpad {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

std::vector<double> Sizes(int clusters, std::span<const int> labels) {
  std::vector<double> sizes(clusters);
  for (const int label : labels) ++sizes[label];
  return sizes;
}

void DropEmpty(Clustering& clustering) {
  std::vector<int> renamed(clustering.count, -1);
  clustering.count = 0;
  for (int& label : clustering.labels) {
    if (renamed[label] < 0) renamed[label] = clustering.count++;
    label = renamed[label];
  }
}

}  // namespace

PointCloud::PointCloud(const std::vector<std::vector<double>>& points) : size_(points.size()) {
  for (const std::vector<double>& a : points) {
    for (const std::vector<double>& b : points) {
      double square = 0;
      for (std::size_t i = 0; i < std::max(a.size(), b.size()); ++i) {
        const double difference = (i < a.size() ? a[i] : 0) - (i < b.size() ? b[i] : 0);
        square += difference * difference;
      }
      squares_.push_back(square);
      distances_.push_back(std::sqrt(square));
    }
  }
}

std::vector<double> PointCloud::Sums(const std::vector<double>& pairs,
                                     const Clustering& clustering) const {
  std::vector<double> sums(clustering.count * size_);
  for (std::size_t member = 0; member < size_; ++member) {
    for (std::size_t i = 0; i < size_; ++i)
      sums[clustering.labels[member] * size_ + i] += pairs[member * size_ + i];
  }
  return sums;
}

std::vector<double> PointCloud::SquaresToCentres(const Clustering& clustering) const {
  std::vector<double> squares = Sums(squares_, clustering);
  const std::vector<double> sizes = Sizes(clustering.count, clustering.labels);
  std::vector<double> within(sizes.size());
  for (std::size_t i = 0; i < size_; ++i)
    within[clustering.labels[i]] += squares[clustering.labels[i] * size_ + i];
  for (std::size_t cluster = 0; cluster < sizes.size(); ++cluster) {
    for (double& square : std::span(squares).subspan(cluster * size_, size_))
      square = (square - within[cluster] / (2 * sizes[cluster])) / sizes[cluster];
  }
  return squares;
}

double PointCloud::Inertia(const Clustering& clustering) const {
  const std::vector<double> squares = SquaresToCentres(clustering);
  double inertia = 0;
  for (std::size_t i = 0; i < size_; ++i) inertia += squares[clustering.labels[i] * size_ + i];
  return inertia;
}

Clustering PointCloud::Seed(int clusters, Rng& rng) const {
  Clustering clustering{0, std::vector<int>(size_)};
  std::vector<double> nearest(size_, kInfinity);
  while (clustering.count < clusters && std::ranges::max(nearest) > 0) {
    const std::size_t centre = clustering.count == 0 ? rng.Index(size_) : rng.Weighted(nearest);
    for (std::size_t i = 0; i < size_; ++i) {
      if (squares_[centre * size_ + i] >= nearest[i]) continue;
      nearest[i] = squares_[centre * size_ + i];
      clustering.labels[i] = clustering.count;
    }
    ++clustering.count;
  }
  return clustering;
}

Clustering PointCloud::KMeans(int clusters, int starts, Rng& rng) const {
  constexpr int kMaxRounds = 300;
  Clustering best;
  double least_inertia = kInfinity;
  for (int start = 0; start < starts; ++start) {
    Clustering clustering = Seed(clusters, rng);
    bool moved = true;
    for (int round = 0; moved && round < kMaxRounds; ++round) {
      const std::vector<double> squares = SquaresToCentres(clustering);
      moved = false;
      for (std::size_t i = 0; i < size_; ++i) {
        int& label = clustering.labels[i];
        for (int cluster = 0; cluster < clustering.count; ++cluster) {
          if (squares[cluster * size_ + i] >= squares[label * size_ + i]) continue;
          label = cluster;
          moved = true;
        }
      }
      DropEmpty(clustering);
    }
    if (const double inertia = Inertia(clustering); inertia < least_inertia) {
      least_inertia = inertia;
      best = std::move(clustering);
    }
  }
  return best;
}

double PointCloud::Silhouette(const Clustering& clustering) const {
  if (clustering.count < 2) return 0;
  const std::vector<double> sums = Sums(distances_, clustering);
  const std::vector<double> sizes = Sizes(clustering.count, clustering.labels);
  double total = 0;
  for (std::size_t i = 0; i < size_; ++i) {
    const int own = clustering.labels[i];
    if (sizes[own] < 2) continue;
    const double within = sums[own * size_ + i] / (sizes[own] - 1);
    double beside = kInfinity;
    for (int other = 0; other < clustering.count; ++other) {
      if (other != own) beside = std::min(beside, sums[other * size_ + i] / sizes[other]);
    }
    if (beside != within) total += (beside - within) / std::max(beside, within);
  }
  return total / static_cast<double>(size_);
}

Clustering PointCloud::BySilhouette(double least_gain, Rng& rng) const {
  constexpr int kStarts = 10;
  constexpr int kMaxClusters = 200;
  if (size_ < 3) return {1, std::vector<int>(size_)};
  Clustering best = KMeans(2, kStarts, rng);
  double best_score = Silhouette(best);
  const int most = std::min(static_cast<int>(size_) - 1, kMaxClusters);
  // No silhouette exceeds 1.
  for (int clusters = 3; clusters <= most && best_score * (1 + least_gain) <= 1; ++clusters) {
    Clustering clustering = KMeans(clusters, kStarts, rng);
    const double score = Silhouette(clustering);
    if (score > best_score && score - best_score >= least_gain * best_score) {
      best = std::move(clustering);
      best_score = score;
    }
  }
  return best;
}

ClusterSpread SpreadOver(int clusters, std::span<const int> labels) {
  ClusterSpread spread;
  for (const double size : Sizes(clusters, labels)) {
    if (size == 0) continue;
    ++spread.coverage;
    const double share = size / static_cast<double>(labels.size());
    if (clusters > 1) spread.entropy -= share * std::log2(share) / std::log2(clusters);
  }
  spread.coverage /= std::max(clusters, 1);
  return spread;
}

}  // namespace skidpad
