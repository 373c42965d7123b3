#include "skidpad/search/evolution_strategy.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "skidpad/base/order.h"

namespace skidpad {
namespace {

double Inner(const std::vector<double>& a, const std::vector<double>& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

}  // namespace

EvolutionStrategy::EvolutionStrategy(Point start, double step, int population)
    : mean_(std::move(start)),
      step_(step),
      shape_(mean_.size(), Point(mean_.size())),
      path_(mean_.size()),
      noise_(population, Point(mean_.size())) {
  for (std::size_t i = 0; i < mean_.size(); ++i) shape_[i][i] = 1;
  for (int rank = 1; rank <= population / 2; ++rank)
    weights_.push_back(std::log((population + 1) / 2.0 / rank));
  const double total = std::accumulate(weights_.begin(), weights_.end(), 0.0);
  for (double& weight : weights_) weight /= total;
  effective_parents_ = 1 / Inner(weights_, weights_);
}

EvolutionStrategy::Point EvolutionStrategy::Shaped(const Point& noise) const {
  Point shaped(noise.size());
  for (std::size_t i = 0; i < shaped.size(); ++i) shaped[i] = Inner(shape_[i], noise);
  return shaped;
}

std::vector<EvolutionStrategy::Point> EvolutionStrategy::Ask(Rng& rng) {
  std::vector<Point> points;
  for (Point& noise : noise_) {
    for (double& value : noise) value = rng.Normal();
    Point& point = points.emplace_back(Shaped(noise));
    for (std::size_t i = 0; i < point.size(); ++i) point[i] = mean_[i] + step_ * point[i];
  }
  return points;
}

void EvolutionStrategy::Tell(std::span<const double> costs) {
  const std::vector<std::size_t> order = RisingOrder(costs);
  const auto n = static_cast<double>(mean_.size());
  const double parents = effective_parents_;
  const double path_rate = (parents + 2) / (parents + n + 5);
  const double path_weight = 2 / (std::pow(n + 1.3, 2) + parents);
  const double rank_weight =
      std::min(1 - path_weight, 2 * (parents - 2 + 1 / parents) / (std::pow(n + 2, 2) + parents));

  for (double& value : path_) value *= 1 - path_rate;
  std::vector<Point> shape = shape_;
  const auto stretch = [&](const Point& noise, double weight) {
    const Point shaped = Shaped(noise);
    for (std::size_t i = 0; i < shape.size(); ++i) {
      for (std::size_t k = 0; k < shape.size(); ++k)
        shape[i][k] += weight / 2 * (shaped[i] * noise[k] - shape_[i][k]);
    }
  };
  for (std::size_t rank = 0; rank < weights_.size(); ++rank) {
    const Point& noise = noise_[order[rank]];
    const Point shaped = Shaped(noise);
    for (std::size_t i = 0; i < mean_.size(); ++i) {
      mean_[i] += step_ * weights_[rank] * shaped[i];
      path_[i] += std::sqrt(parents * path_rate * (2 - path_rate)) * weights_[rank] * noise[i];
    }
    stretch(noise, rank_weight * weights_[rank]);
  }
  stretch(path_, path_weight);
  shape_ = std::move(shape);
  step_ *= std::exp(path_rate / 4 * (Inner(path_, path_) / n - 1));
}

}  // namespace skidpad
