#pragma once

// A two-class network for a small grid with some extra numbers: convolutions, one average pooling,
// and dense layers. Without a grid it is a plain MLP.

#include <array>
#include <memory>
#include <string_view>

#include "skidpad/learn/extra_trees.h"

namespace skidpad::learn {

// A row of inputs holds the grid, channel by channel, and then the extra numbers.
struct GridShape {
  int channels = 0;
  int rows = 0;
  int columns = 0;

  [[nodiscard]] constexpr int size() const { return channels * rows * columns; }
};

enum class Rectifier { kRelu, kLeakyRelu, kElu };
inline constexpr std::array<std::string_view, 3> kRectifierNames{"relu", "leaky-relu", "elu"};

struct ClassifierDesign {
  int conv_depth = 0;
  int conv_width = 32;
  int dense_depth = 1;
  int dense_width = 32;
  Rectifier activation = Rectifier::kRelu;
  double leak = 0.1;
  double dropout = 0;
  bool batch_norm = true;
};

enum class KeepBy { kLoss, kPrecision };
inline constexpr std::array<std::string_view, 2> kKeepByNames{"loss", "precision"};

struct ClassifierTraining {
  double rate = 1e-3;
  int batch = 256;
  double weight_decay = 0;
  // Negatives are dropped until there are this many positives to each. 0 drops none.
  double oversample = 0;
  int epochs = 2000;
  int check_every = 5;
  int patience = 10;  // Checks without a better network.
  KeepBy keep = KeepBy::kLoss;
};

struct Examples {
  Matrix inputs;
  std::vector<bool> labels;
};

// Both losses give each class half of the weight, and are taken without dropout.
struct LearningCheck {
  int epoch = 0;
  double training_loss = 0;
  double validation_loss = 0;
};

// Once trained, threads can share it.
class GridClassifier {
 public:
  // Both sets need both classes.
  GridClassifier(GridShape grid, const ClassifierDesign& design, const ClassifierTraining& training,
                 const Examples& examples, const Examples& validation, Rng& rng);
  ~GridClassifier();

  // The chance that each row is positive.
  [[nodiscard]] std::vector<double> Predict(const Matrix& inputs) const;
  [[nodiscard]] std::vector<double> PositiveLogits(const Matrix& inputs) const;
  // The gradient of each row's positive logit.
  [[nodiscard]] Matrix Saliency(const Matrix& inputs) const;

  std::vector<LearningCheck> curve;
  std::size_t kept = 0;  // The check whose network this is.

 private:
  struct Network;
  std::unique_ptr<Network> network_;
};

}  // namespace skidpad::learn
