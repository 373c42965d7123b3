#pragma once

#include "skidpad/base/rng.h"
#include "skidpad/nn/graph.h"

namespace skidpad::nn {

// Builds a sequential network with He-initialised weights.
class GraphBuilder {
 public:
  // `shape` is without the batch: channels, height and width, or one length.
  GraphBuilder(const std::string& input, Shape shape, std::uint64_t seed);

  GraphBuilder& Conv(std::int64_t channels, std::int64_t kernel, std::int64_t stride,
                     std::int64_t padding = 0);
  GraphBuilder& MaxPool(std::int64_t kernel, std::int64_t padding = 0);
  // Flattens its input first if need be. `gain` scales the initial weights.
  GraphBuilder& Dense(std::int64_t width, double gain = 1);
  // Any ONNX operator with one input and default attributes, such as "Relu".
  GraphBuilder& Apply(const std::string& op);

  Graph Finish(const std::string& output);

 private:
  Node& Add(const std::string& op);
  void AddWeights(Node& node, const Shape& shape, double gain);
  void Slide(Node& node, std::int64_t kernel, std::int64_t stride, std::int64_t padding);

  Graph graph_;
  Shape shape_;
  Rng rng_;
};

// Makes a network that was trained on (x - mean) / deviation, by channel, take x itself. Its first
// node must be a convolution without padding.
void FoldNormalisation(Graph& graph, std::span<const double> mean,
                       std::span<const double> deviation);

}  // namespace skidpad::nn
