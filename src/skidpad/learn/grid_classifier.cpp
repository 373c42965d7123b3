#include "skidpad/learn/grid_classifier.h"

#include <ATen/core/grad_mode.h>
#include <ATen/ops/avg_pool2d.h>
#include <ATen/ops/cat.h>
#include <ATen/ops/elu.h>
#include <ATen/ops/leaky_relu.h>
#include <ATen/ops/nll_loss.h>

#include <algorithm>

#include "skidpad/learn/layers.h"
#include "skidpad/stats/classification.h"

namespace skidpad::learn {
namespace {

constexpr std::int64_t kChunkRows = 256;

at::Tensor RowsOf(const Matrix& matrix) {
  return TensorOf(matrix.values, {-1, static_cast<std::int64_t>(matrix.columns)});
}

std::vector<double> DoublesOf(const at::Tensor& tensor) {
  const std::vector<float> values = FloatsOf(tensor);
  return {values.begin(), values.end()};
}

// Some of the examples, as tensors.
struct Lesson {
  Lesson(const Examples& examples, double oversample, Rng& rng) {
    const auto positives = static_cast<float>(std::ranges::count(examples.labels, true));
    float negatives = 0;
    std::vector<std::size_t> rows;
    std::vector<std::size_t> classes;
    for (const std::size_t row : rng.Permutation(examples.labels.size())) {
      if (!examples.labels[row] && negatives * oversample >= positives) continue;
      negatives += examples.labels[row] ? 0 : 1;
      rows.push_back(row);
      classes.push_back(examples.labels[row] ? 1 : 0);
      is_positive.push_back(examples.labels[row]);
    }
    inputs = RowsOf(examples.inputs).index_select(0, IndexTensor(rows));
    labels = IndexTensor(classes);
    class_weights = TensorOf(std::array{1 / negatives, 1 / positives}, {2});
  }

  [[nodiscard]] at::Tensor Loss(const at::Tensor& logits, const at::Tensor& wanted) const {
    return at::nll_loss(logits.log_softmax(1), wanted, class_weights);
  }

  at::Tensor inputs, labels, class_weights;
  std::vector<bool> is_positive;
};

}  // namespace

struct GridClassifier::Network {
  struct Block {
    Affine affine;
    BatchNorm norm;
  };

  Network(GridShape grid_shape, std::int64_t inputs, const ClassifierDesign& chosen, Rng& rng)
      : grid(grid_shape), design(chosen) {
    std::int64_t width = grid.channels;
    for (int i = 0; i < design.conv_depth && grid.size() > 0; ++i, width = design.conv_width)
      convolutions.push_back(
          {{{design.conv_width, width, 3, 3}, rng}, BatchNorm(design.conv_width)});
    width = width * (grid.rows / 2) * (grid.columns / 2) + inputs - grid.size();
    for (int i = 0; i < design.dense_depth; ++i, width = design.dense_width)
      dense.push_back({{{design.dense_width, width}, rng}, BatchNorm(design.dense_width)});
    head = {{2, width}, rng};
  }

  // `training` is the stream for dropout, or null.
  [[nodiscard]] at::Tensor Finish(const Block& block, at::Tensor value, Rng* training) const {
    if (design.batch_norm) value = block.norm(value, training != nullptr);
    value = design.activation == Rectifier::kRelu  ? value.relu()
            : design.activation == Rectifier::kElu ? at::elu(value)
                                                   : at::leaky_relu(value, design.leak);
    if (training == nullptr) return value;
    // Images are channels-last, and a mask in the same order is far quicker to apply.
    return value.dim() == 2 ? Dropout(value, design.dropout, *training)
                            : Dropout(value.permute({0, 2, 3, 1}), design.dropout, *training)
                                  .permute({0, 3, 1, 2});
  }

  [[nodiscard]] at::Tensor Logits(at::Tensor value, Rng* training = nullptr) const {
    if (grid.size() > 0) {
      at::Tensor image = value.narrow(1, 0, grid.size())
                             .reshape({-1, grid.channels, grid.rows, grid.columns})
                             .contiguous(at::MemoryFormat::ChannelsLast);
      for (const Block& block : convolutions)
        image = Finish(block, block.affine.Convolve(image), training);
      value = at::cat({at::avg_pool2d(image, {2, 2}).permute({0, 2, 3, 1}).flatten(1),
                       value.slice(1, grid.size())},
                      1);
    }
    for (const Block& block : dense) value = Finish(block, block.affine.Dense(value), training);
    return head.Dense(value);
  }

  [[nodiscard]] at::Tensor Evaluate(const at::Tensor& inputs) const {
    nn::UseOneTorchThread();
    const at::NoGradGuard no_gradients;
    Tensors logits;
    for (const at::Tensor& chunk : inputs.split(kChunkRows)) logits.push_back(Logits(chunk));
    return at::cat(logits);
  }

  [[nodiscard]] Tensors Parameters(bool with_statistics) const {
    Tensors parameters;
    for (const auto* blocks : {&convolutions, &dense}) {
      for (const Block& block : *blocks) {
        block.affine.AddParametersTo(parameters);
        block.norm.AddParametersTo(parameters);
        if (with_statistics)
          parameters.insert(parameters.end(), {block.norm.mean, block.norm.variance});
      }
    }
    head.AddParametersTo(parameters);
    return parameters;
  }

  GridShape grid;
  ClassifierDesign design;
  std::vector<Block> convolutions;
  std::vector<Block> dense;
  Affine head;
};

GridClassifier::GridClassifier(GridShape grid, const ClassifierDesign& design,
                               const ClassifierTraining& training, const Examples& examples,
                               const Examples& validation, Rng& rng) {
  nn::UseOneTorchThread();
  network_ = std::make_unique<Network>(grid, examples.inputs.columns, design, rng);
  const Lesson lesson(examples, training.oversample, rng);
  const Lesson exam(validation, 0, rng);
  Adam adam(network_->Parameters(false), {.rate = training.rate, .l2 = training.weight_decay});
  const Tensors state = network_->Parameters(true);
  Tensors best_state(state.size());
  double best_merit = 0;
  for (int epoch = 0; epoch < training.epochs; ++epoch) {
    const at::Tensor order = IndexTensor(rng.Permutation(lesson.is_positive.size()));
    for (const at::Tensor& rows : order.split(training.batch)) {
      adam.Minimise(lesson.Loss(network_->Logits(lesson.inputs.index_select(0, rows), &rng),
                                lesson.labels.index_select(0, rows)));
    }
    if (epoch % training.check_every != 0 && epoch + 1 < training.epochs) continue;

    const at::Tensor logits = network_->Evaluate(exam.inputs);
    curve.push_back({epoch + 1,
                     lesson.Loss(network_->Evaluate(lesson.inputs), lesson.labels).item<double>(),
                     exam.Loss(logits, exam.labels).item<double>()});
    const double merit =
        training.keep == KeepBy::kLoss
            ? -curve.back().validation_loss
            : ScoreClassifier(DoublesOf(logits.softmax(1).select(1, 1)), exam.is_positive)
                  .precision;
    if (epoch == 0 || merit > best_merit) {
      best_merit = merit;
      kept = curve.size() - 1;
      for (std::size_t i = 0; i < state.size(); ++i) best_state[i] = state[i].detach().clone();
    }
    if (std::cmp_greater(curve.size() - kept, training.patience)) break;
  }
  for (std::size_t i = 0; i < state.size(); ++i)
    state[i].requires_grad_(false).copy_(best_state[i]);
}

GridClassifier::~GridClassifier() = default;

std::vector<double> GridClassifier::Predict(const Matrix& inputs) const {
  return DoublesOf(network_->Evaluate(RowsOf(inputs)).softmax(1).select(1, 1));
}

std::vector<double> GridClassifier::PositiveLogits(const Matrix& inputs) const {
  return DoublesOf(network_->Evaluate(RowsOf(inputs)).select(1, 1));
}

Matrix GridClassifier::Saliency(const Matrix& inputs) const {
  nn::UseOneTorchThread();
  const at::Tensor leaf = RowsOf(inputs).detach().requires_grad_();
  return {inputs.columns, FloatsOf(GradientsOf(network_->Logits(leaf).select(1, 1), {leaf})[0])};
}

}  // namespace skidpad::learn
