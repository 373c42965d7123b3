#pragma once

#include <span>
#include <vector>

namespace skidpad::learn {

// Gaussian-process regression with a prior mean of zero, which grows by one observation at a time.
// The caller has the kernel, and passes a point's covariances with the observed points, in order.
class GaussianProcess {
 public:
  // A point's covariances so far, reduced. Keep one for each point that is asked about again and
  // again: it catches up in time proportional to the number of observations.
  struct Belief {
    double mean = 0;
    double variance = 0;  // Start it at the point's prior variance.
    std::vector<double> loadings;
  };

  [[nodiscard]] std::size_t size() const { return observed_.size(); }

  // Takes in the next observation that `belief` has not seen, given its covariance with that one.
  void CatchUp(Belief& belief, double covariance) const;

  // `belief` is about the observed point, and has caught up.
  void Observe(const Belief& belief, double value, double noise_variance);

 private:
  // A row of the Cholesky factor, and the whitened value.
  struct Observed {
    std::vector<double> loadings;
    double deviation;
    double surprise;
  };

  std::vector<Observed> observed_;
};

}  // namespace skidpad::learn
