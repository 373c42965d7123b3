#include "skidpad/learn/gaussian_process.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace skidpad::learn {

void GaussianProcess::CatchUp(Belief& belief, double covariance) const {
  const Observed& next = observed_[belief.loadings.size()];
  const double explained =
      std::inner_product(next.loadings.begin(), next.loadings.end(), belief.loadings.begin(), 0.0);
  const double loading = belief.loadings.emplace_back((covariance - explained) / next.deviation);
  belief.mean += loading * next.surprise;
  belief.variance = std::max(0.0, belief.variance - loading * loading);
}

void GaussianProcess::Observe(const Belief& belief, double value, double noise_variance) {
  const double deviation = std::sqrt(belief.variance + noise_variance);
  observed_.push_back({belief.loadings, deviation, (value - belief.mean) / deviation});
}

}  // namespace skidpad::learn
