#include "skidpad/nn/graph_builder.h"

namespace skidpad::nn {
namespace {

Shape WithBatch(Shape shape) {
  shape.insert(shape.begin(), kFreeSize);
  return shape;
}

}  // namespace

GraphBuilder::GraphBuilder(const std::string& input, Shape shape, std::uint64_t seed)
    : shape_(std::move(shape)), rng_(seed, "weights") {
  graph_.inputs.push_back({input, WithBatch(shape_)});
}

Node& GraphBuilder::Add(const std::string& op) {
  const std::string input =
      graph_.nodes.empty() ? graph_.inputs[0].name : graph_.nodes.back().outputs[0];
  graph_.nodes.push_back({op, {input}, {fmt::format("{}{}", op, graph_.nodes.size())}});
  return graph_.nodes.back();
}

void GraphBuilder::AddWeights(Node& node, const Shape& shape, double gain) {
  std::vector<float> weights(ElementCount(shape));
  const std::vector<float> biases(static_cast<std::size_t>(shape[0]));
  const double deviation = gain * std::sqrt(2.0 * static_cast<double>(biases.size()) /
                                            static_cast<double>(weights.size()));
  for (float& weight : weights) weight = static_cast<float>(deviation * rng_.Normal());
  node.inputs.push_back(node.outputs[0] + ".weight");
  node.inputs.push_back(node.outputs[0] + ".bias");
  graph_.weights[node.inputs[1]] = TensorData::FromFloats(shape, weights);
  graph_.weights[node.inputs[2]] = TensorData::FromFloats({shape[0]}, biases);
}

void GraphBuilder::Slide(Node& node, std::int64_t kernel, std::int64_t stride,
                         std::int64_t padding) {
  node.attributes["kernel_shape"].ints = {kernel, kernel};
  node.attributes["strides"].ints = {stride, stride};
  node.attributes["pads"].ints.assign(4, padding);
  for (const std::size_t axis : {1, 2})
    shape_.at(axis) = (shape_.at(axis) + 2 * padding - kernel) / stride + 1;
}

GraphBuilder& GraphBuilder::Conv(std::int64_t channels, std::int64_t kernel, std::int64_t stride,
                                 std::int64_t padding) {
  Node& node = Add("Conv");
  AddWeights(node, {channels, shape_[0], kernel, kernel}, 1);
  shape_[0] = channels;
  Slide(node, kernel, stride, padding);
  return *this;
}

GraphBuilder& GraphBuilder::MaxPool(std::int64_t kernel, std::int64_t padding) {
  Slide(Add("MaxPool"), kernel, kernel, padding);
  return *this;
}

GraphBuilder& GraphBuilder::Dense(std::int64_t width, double gain) {
  if (shape_.size() > 1) Add("Flatten");
  Node& node = Add("Gemm");
  node.attributes["transB"] = {.kind = Attribute::Kind::kInt, .ints = {1}};
  AddWeights(node, {width, static_cast<std::int64_t>(ElementCount(shape_))}, gain);
  shape_ = {width};
  return *this;
}

GraphBuilder& GraphBuilder::Apply(const std::string& op) {
  Add(op);
  return *this;
}

Graph GraphBuilder::Finish(const std::string& output) {
  graph_.nodes.back().outputs[0] = output;
  graph_.outputs.push_back({output, WithBatch(shape_)});
  return std::move(graph_);
}

void FoldNormalisation(Graph& graph, std::span<const double> mean,
                       std::span<const double> deviation) {
  TensorData& kernel = graph.weights.at(graph.nodes.front().inputs.at(1));
  TensorData& bias = graph.weights.at(graph.nodes.front().inputs.at(2));
  std::vector<float> weights = kernel.Floats();
  std::vector<float> biases = bias.Floats();
  const std::size_t per_output = weights.size() / biases.size();
  for (std::size_t i = 0; i < weights.size(); ++i) {
    const std::size_t channel = i % per_output * mean.size() / per_output;
    weights[i] /= static_cast<float>(deviation[channel]);
    biases[i / per_output] -= weights[i] * static_cast<float>(mean[channel]);
  }
  kernel = TensorData::FromFloats(kernel.shape, weights);
  bias = TensorData::FromFloats(bias.shape, biases);
}

}  // namespace skidpad::nn
