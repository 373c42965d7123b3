#include "skidpad/nn/untrained.h"

#include <cmath>
#include <numeric>

#include "skidpad/nn/onnx_proto.h"

namespace skidpad::nn {
namespace {

using Matrix = std::vector<std::vector<double>>;

double Norm(const std::vector<double>& values) {
  return std::sqrt(std::inner_product(values.begin(), values.end(), values.begin(), 1e-300));
}

// Folded batch normalisation scales rows or columns, and is no sign of training.
Matrix WithUnitRowsTransposed(const Matrix& matrix) {
  Matrix result(matrix[0].size());
  for (const std::vector<double>& row : matrix) {
    const double norm = Norm(row);
    for (std::size_t i = 0; i < row.size(); ++i) result[i].push_back(row[i] / norm);
  }
  return result;
}

double LargestSingularValue(const Matrix& matrix) {
  std::vector<double> direction = matrix[0];
  for (int step = 0; step < 50; ++step) {
    const double norm = Norm(direction);
    std::vector<double> next(direction.size());
    for (const std::vector<double>& row : matrix) {
      const double along = std::inner_product(row.begin(), row.end(), direction.begin(), 0.0);
      for (std::size_t i = 0; i < row.size(); ++i) next[i] += row[i] * along / norm;
    }
    direction = std::move(next);
  }
  return std::sqrt(Norm(direction));
}

std::vector<float> AsFloats(const TensorData& weight) {
  const Attribute to_float{Attribute::Kind::kInt, {static_cast<int>(ElementType::kFloat)}};
  const Graph cast{.inputs = {{"x", weight.shape, weight.type}},
                   .outputs = {{"y"}},
                   .nodes = {{"Cast", {"x"}, {"y"}, {{"to", to_float}}}}};
  return RunGraph(cast, {weight})[0].Floats();
}

// Nothing if it is too small to tell.
std::optional<bool> LooksRandom(const TensorData& weight) {
  // Over the edge of Marchenko and Pastur's law. Random layers stay under 1.02, and published
  // networks have a layer over 1.25.
  constexpr double kTrainedFrom = 1.08;
  const std::size_t count = ElementCount(weight.shape);
  if (weight.shape.size() < 2 || count < 512) return std::nullopt;
  const std::size_t stride = count / weight.shape[0];
  const std::size_t rows = std::min<std::size_t>(weight.shape[0], 512);
  const std::size_t columns = std::min<std::size_t>(stride, 2048);
  if (std::min(rows, columns) < 8) return std::nullopt;
  const std::vector<float> values = AsFloats(weight);
  // Mostly one value: someone designed it.
  if (2 * std::max(std::ranges::count(values, 0.0F), std::ranges::count(values, values[0])) >
      std::ssize(values))
    return false;
  const double mean =
      std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(count);
  Matrix matrix(rows);
  for (std::size_t i = 0; i < rows * columns; ++i)
    matrix[i / columns].push_back(values[i / columns * stride + i % columns] - mean);
  const double edge = 1 + std::sqrt(static_cast<double>(columns) / static_cast<double>(rows));
  return LargestSingularValue(WithUnitRowsTransposed(WithUnitRowsTransposed(matrix))) <
         kTrainedFrom * edge;
}

std::vector<TensorData> WeightsOf(const Network& network) {
  if (const auto* lister = dynamic_cast<const ListsWeights*>(&network)) return lister->Weights();
  if (network.onnx() == nullptr) return {};
  onnx::ModelProto model = ParseModel(network.onnx()->bytes);
  std::vector<TensorData> weights;
  try {
    for (onnx::TensorProto& tensor : *model.mutable_graph()->mutable_initializer())
      weights.push_back(ReadTensor(tensor));
  } catch (const InputError&) {
    return {};  // Of a type that only ONNX Runtime knows.
  }
  return weights;
}

}  // namespace

bool LooksUntrained(const Network& network) {
  bool judged = false;
  for (const TensorData& weight : WeightsOf(network)) {
    const std::optional<bool> is_random = LooksRandom(weight);
    if (is_random == false) return false;
    judged = judged || is_random.has_value();
  }
  return judged;
}

}  // namespace skidpad::nn
