#pragma once

#include <span>
#include <vector>

#include "skidpad/base/rng.h"

namespace skidpad {

// Fits real parameters without gradients, by Beyer and Sendhoff's matrix adaptation (MA-ES). Only
// the order of a generation's costs matters, so each generation may be judged on other data.
class EvolutionStrategy {
 public:
  using Point = std::vector<double>;

  EvolutionStrategy(Point start, double step, int population);

  std::vector<Point> Ask(Rng& rng);
  // The costs of the points just asked for. Lower is better.
  void Tell(std::span<const double> costs);

  [[nodiscard]] const Point& mean() const { return mean_; }

 private:
  [[nodiscard]] Point Shaped(const Point& noise) const;

  Point mean_;
  double step_;
  std::vector<double> weights_;  // Of the better half.
  double effective_parents_ = 0;
  std::vector<Point> shape_;  // By row.
  Point path_;
  std::vector<Point> noise_;
};

}  // namespace skidpad
