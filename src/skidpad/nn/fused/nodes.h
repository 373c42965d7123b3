#pragma once

// Reads ONNX's nodes as parts of layers. Each function gives nothing for a node that is no such
// part.

#include "skidpad/nn/folded_graph.h"
#include "skidpad/nn/fused/plan.h"

namespace skidpad::nn::fused {

// The blocks for a value of 1xC or 1xCxHxW.
std::optional<Layout> ImageOf(const Shape& shape);

// A gain and a shift for each channel.
struct Scaling {
  std::vector<float> gains, shifts;
};

class NodeReader {
 public:
  NodeReader(const FoldedGraph& folded, const Node& node) : folded_(folded), node_(node) {}

  [[nodiscard]] std::optional<Filter> Convolution() const;
  // `input` is the image that the node's vector was flattened from.
  [[nodiscard]] std::optional<Filter> Dense(const Layout& input) const;
  [[nodiscard]] std::optional<Filter> AveragePool() const;
  // Only its slides mean anything.
  [[nodiscard]] std::optional<Filter> MaxPool() const;
  [[nodiscard]] std::optional<Scaling> AsScaling() const;
  [[nodiscard]] std::optional<Activation> AsActivation() const;
  // Rows and columns of zeros before the image.
  [[nodiscard]] std::optional<std::pair<int, int>> Padding() const;
  [[nodiscard]] bool IsMeanOfImage() const;
  [[nodiscard]] bool JoinsChannels() const;

 private:
  [[nodiscard]] bool Given(std::size_t input) const;
  [[nodiscard]] const TensorData* Constant(std::size_t input) const;
  [[nodiscard]] Shape Ints(std::string_view name, const Shape& fallback = {}) const;
  [[nodiscard]] std::int64_t Int(std::string_view name, std::int64_t fallback) const;
  [[nodiscard]] Shape InputOrInts(std::size_t input, std::string_view name) const;
  [[nodiscard]] float Float(std::string_view name, float fallback) const;
  [[nodiscard]] std::optional<float> InputOrFloat(std::size_t input, std::string_view name,
                                                  float fallback) const;
  [[nodiscard]] bool HasText(std::string_view name, std::string_view usual) const;
  [[nodiscard]] const Shape& input_shape() const { return folded_.shapes.at(node_.inputs[0]); }
  [[nodiscard]] const Shape& output_shape() const { return folded_.shapes.at(node_.outputs[0]); }
  // A constant that varies by channel at most. Empty otherwise.
  [[nodiscard]] std::vector<float> ByChannel(std::size_t input) const;
  [[nodiscard]] std::optional<Filter> Window() const;

  const FoldedGraph& folded_;
  const Node& node_;
};

}  // namespace skidpad::nn::fused
