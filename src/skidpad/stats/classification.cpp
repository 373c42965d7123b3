#include "skidpad/stats/classification.h"

#include <algorithm>

#include "skidpad/stats/rank_tests.h"

namespace skidpad {

std::optional<double> AreaUnderRoc(std::span<const double> scores,
                                   const std::vector<bool>& labels) {
  std::vector<double> positives;
  std::vector<double> negatives;
  for (std::size_t i = 0; i < scores.size(); ++i)
    (labels[i] ? positives : negatives).push_back(scores[i]);
  if (positives.empty() || negatives.empty()) return std::nullopt;
  return VarghaDelaney(positives, negatives);
}

ClassifierScores ScoreClassifier(std::span<const double> scores, const std::vector<bool>& labels,
                                 double threshold) {
  double right = 0;
  double hits = 0;
  double called = 0;
  double positives = 0;
  for (std::size_t i = 0; i < scores.size(); ++i) {
    const bool call = scores[i] > threshold;
    right += call == labels[i] ? 1 : 0;
    hits += call && labels[i] ? 1 : 0;
    called += call ? 1 : 0;
    positives += labels[i] ? 1 : 0;
  }
  const auto ratio = [](double above, double below) { return below > 0 ? above / below : 0; };
  return {ratio(right, static_cast<double>(scores.size())), ratio(hits, called),
          ratio(hits, positives), ratio(2 * hits, called + positives),
          AreaUnderRoc(scores, labels).value_or(0.5)};
}

std::vector<int> StratifiedFolds(const std::vector<bool>& labels, int folds, Rng& rng) {
  std::vector<std::size_t> order = rng.Permutation(labels.size());
  std::ranges::stable_partition(order, [&](std::size_t i) { return labels[i]; });
  std::vector<int> fold_of(labels.size());
  for (std::size_t i = 0; i < order.size(); ++i) fold_of[order[i]] = static_cast<int>(i % folds);
  return fold_of;
}

}  // namespace skidpad
