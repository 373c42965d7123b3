#include "skidpad/learn/extra_trees.h"

#include <algorithm>

namespace skidpad::learn {

ExtraTrees::ExtraTrees(const Matrix& inputs, Matrix targets, const ForestOptions& options, Rng& rng)
    : targets_(std::move(targets)) {
  const auto count = static_cast<std::uint32_t>(inputs.rows());
  for (int tree = 0; tree < options.trees && count > 0; ++tree) {
    roots_.push_back(static_cast<std::uint32_t>(nodes_.size()));
    nodes_.push_back({static_cast<std::uint32_t>(rows_.size()), count});
    for (std::uint32_t row = 0; row < count; ++row) rows_.push_back(row);
    for (std::size_t node = roots_.back(); node < nodes_.size(); ++node)
      Split(node, inputs, options, rng);
  }
}

void ExtraTrees::Split(std::size_t node, const Matrix& inputs, const ForestOptions& options,
                       Rng& rng) {
  const Node leaf = nodes_[node];
  if (leaf.count < 2 * options.min_leaf) return;
  const std::span rows = std::span(rows_).subspan(leaf.first, leaf.count);
  std::vector<double> total(targets_.columns);
  for (const std::uint32_t row : rows) {
    for (std::size_t k = 0; k < total.size(); ++k) total[k] += targets_[row][k];
  }
  Node best;
  double best_gain = 1e-12;
  std::vector<double> below(total.size());
  for (int attempt = 0; attempt < options.tries; ++attempt) {
    const auto column = static_cast<std::uint32_t>(rng.Index(inputs.columns));
    Interval range{inputs[rows[0]][column], inputs[rows[0]][column]};
    for (const std::uint32_t row : rows) {
      const double value = inputs[row][column];
      range = {std::min(range.low, value), std::max(range.high, value)};
    }
    const auto threshold = static_cast<float>(rng.Uniform(range));
    std::ranges::fill(below, 0);
    std::size_t size = 0;
    for (const std::uint32_t row : rows) {
      if (inputs[row][column] > threshold) continue;
      ++size;
      for (std::size_t k = 0; k < below.size(); ++k) below[k] += targets_[row][k];
    }
    if (std::min(size, rows.size() - size) < options.min_leaf) continue;
    const double share = static_cast<double>(size) / leaf.count;
    double gain = 0;
    for (std::size_t k = 0; k < below.size(); ++k) {
      const double surplus = below[k] - share * total[k];
      gain += surplus * surplus / (share * (1 - share));
    }
    if (gain <= best_gain) continue;
    best_gain = gain;
    best = {static_cast<std::uint32_t>(nodes_.size()), 0, column, threshold};
  }
  if (best.first == 0) return;
  const auto above =
      static_cast<std::uint32_t>(std::ranges::stable_partition(rows, [&](std::uint32_t row) {
                                   return inputs[row][best.column] <= best.threshold;
                                 }).size());
  nodes_[node] = best;
  nodes_.push_back({leaf.first, leaf.count - above});
  nodes_.push_back({leaf.first + leaf.count - above, above});
}

std::span<const std::uint32_t> ExtraTrees::Neighbours(std::size_t tree,
                                                      std::span<const float> input) const {
  const Node* node = &nodes_[roots_[tree]];
  while (node->count == 0)
    node = &nodes_[node->first + (input[node->column] > node->threshold ? 1 : 0)];
  return std::span(rows_).subspan(node->first, node->count);
}

std::vector<double> ExtraTrees::Predict(std::span<const float> input) const {
  std::vector<double> mean(targets_.columns);
  for (std::size_t tree = 0; tree < tree_count(); ++tree) {
    const std::span<const std::uint32_t> rows = Neighbours(tree, input);
    const double weight = 1 / static_cast<double>(rows.size() * tree_count());
    for (const std::uint32_t row : rows) {
      for (std::size_t k = 0; k < mean.size(); ++k) mean[k] += weight * targets_[row][k];
    }
  }
  return mean;
}

}  // namespace skidpad::learn
