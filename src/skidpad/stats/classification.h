#pragma once

#include <cmath>
#include <optional>
#include <span>
#include <vector>

#include "skidpad/base/rng.h"

namespace skidpad {

inline double Sigmoid(double logit) { return 1 / (1 + std::exp(-logit)); }

// The chance that a positive scores above a negative, with ties as a half. Needs both classes.
std::optional<double> AreaUnderRoc(std::span<const double> scores, const std::vector<bool>& labels);

// Of calling everything above `threshold` positive. A ratio with nothing below its line is 0.
struct ClassifierScores {
  double accuracy = 0;
  double precision = 0;
  double recall = 0;
  double f1 = 0;
  double auroc = 0.5;
};
ClassifierScores ScoreClassifier(std::span<const double> scores, const std::vector<bool>& labels,
                                 double threshold = 0.5);

// Each item's fold, shuffled, with the classes spread evenly.
std::vector<int> StratifiedFolds(const std::vector<bool>& labels, int folds, Rng& rng);

}  // namespace skidpad
