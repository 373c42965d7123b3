#pragma once

#include <span>
#include <vector>

#include "skidpad/base/rng.h"

namespace skidpad::learn {

// Rows of equal length.
struct Matrix {
  std::size_t columns = 0;
  std::vector<float> values;

  [[nodiscard]] std::size_t rows() const { return columns == 0 ? 0 : values.size() / columns; }
  [[nodiscard]] std::span<const float> operator[](std::size_t row) const {
    return std::span(values).subspan(row * columns, columns);
  }
  void Append(std::span<const float> row) {
    columns = row.size();
    values.insert(values.end(), row.begin(), row.end());
  }
};

struct ForestOptions {
  int trees = 50;
  std::size_t min_leaf = 2;
  int tries = 8;  // Random splits that compete at each node.
};

// Extremely randomised trees (Geurts et al.) for several targets at once. They train in
// milliseconds, so a search can refit them after every batch.
class ExtraTrees {
 public:
  ExtraTrees(const Matrix& inputs, Matrix targets, const ForestOptions& options, Rng& rng);

  [[nodiscard]] std::size_t tree_count() const { return roots_.size(); }
  // The training rows that one tree cannot tell from `input`.
  [[nodiscard]] std::span<const std::uint32_t> Neighbours(std::size_t tree,
                                                          std::span<const float> input) const;
  // The mean over the trees, for each target.
  [[nodiscard]] std::vector<double> Predict(std::span<const float> input) const;

 private:
  // A split's children are `first` and `first + 1`. A leaf has `count` rows of `rows_` from
  // `first`.
  struct Node {
    std::uint32_t first = 0;
    std::uint32_t count = 0;
    std::uint32_t column = 0;
    float threshold = 0;
  };

  void Split(std::size_t node, const Matrix& inputs, const ForestOptions& options, Rng& rng);

  Matrix targets_;
  std::vector<Node> nodes_;
  std::vector<std::uint32_t> roots_;
  std::vector<std::uint32_t> rows_;
};

}  // namespace skidpad::learn
