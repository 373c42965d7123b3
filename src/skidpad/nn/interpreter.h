#pragma once

#include <unordered_map>

#include "skidpad/nn/device.h"
#include "skidpad/nn/ops.h"

namespace skidpad::nn {

// Runs an ONNX graph as ATen operations, so gradients reach its inputs and weights.
class Interpreter {
 public:
  using Values = std::unordered_map<std::string, at::Tensor>;

  // Throws Unsupported, naming every operator that is missing. Takes the weights out of the graph.
  explicit Interpreter(Graph graph);

  [[nodiscard]] const Graph& graph() const { return graph_; }
  [[nodiscard]] at::Device device() const { return device_; }
  [[nodiscard]] const std::map<std::string, at::Tensor>& weights() const { return weights_; }

  // `watch` sees each node's call and results.
  using Watch = std::function<void(const Node&, const Call&, const Tensors&)>;
  [[nodiscard]] Tensors Run(const Tensors& inputs, const Watch& watch = {}) const;
  // Keeps every value on the way, weights included.
  [[nodiscard]] Values Trace(const Tensors& inputs) const;
  [[nodiscard]] Call CallOf(const Node& node, const Values& values) const;

 private:
  [[nodiscard]] Values Evaluate(const Tensors& inputs, bool keep_all, const Watch& watch) const;

  Graph graph_;
  at::Device device_{CurrentDevice()};
  std::map<std::string, at::Tensor> weights_;
  std::vector<std::vector<std::string>> last_used_by_;  // By node.
};

}  // namespace skidpad::nn
