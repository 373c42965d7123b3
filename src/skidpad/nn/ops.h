#pragma once

#include <map>
#include <string_view>

#include "skidpad/nn/torch_session.h"

namespace skidpad::nn {

// One use of an operator: its node and its input values.
class Call {
 public:
  Call(const Node& node, std::int64_t opset, Tensors inputs)
      : node_(node), opset_(opset), inputs_(std::move(inputs)) {}

  [[nodiscard]] std::int64_t opset() const { return opset_; }
  [[nodiscard]] const Tensors& inputs() const { return inputs_; }
  [[nodiscard]] bool Given(std::size_t input) const {
    return input < inputs_.size() && inputs_[input].defined();
  }
  [[nodiscard]] bool Wants(std::size_t output) const {
    return output < output_count() && !node_.outputs[output].empty();
  }
  [[nodiscard]] std::size_t output_count() const { return node_.outputs.size(); }
  // Throws if the input is missing.
  const at::Tensor& operator[](std::size_t input) const;

  [[nodiscard]] const Attribute* Find(std::string_view name) const;
  [[nodiscard]] std::int64_t Int(std::string_view name, std::int64_t fallback) const;
  [[nodiscard]] double Float(std::string_view name, double fallback) const;
  [[nodiscard]] std::string Text(std::string_view name, std::string_view fallback) const;
  [[nodiscard]] Shape Ints(std::string_view name, const Shape& fallback = {}) const;
  // Many lists were attributes in older opsets, and are inputs in newer ones.
  [[nodiscard]] Shape InputOrInts(std::size_t input, std::string_view name = {}) const;

 private:
  const Node& node_;
  std::int64_t opset_;
  Tensors inputs_;
};

// An axis counted from the front.
std::int64_t Axis(std::int64_t axis, std::int64_t rank);

// The window of a convolution or a pool, with `auto_pad` resolved.
struct Sliding {
  Sliding(const Call& call, Shape kernel_shape);

  Shape kernel, strides, dilations, pads_before, pads_after, output;
};

// ONNX operators as differentiable ATen calls.
using Operator = std::function<Tensors(const Call&)>;
using OperatorTable = std::map<std::string, Operator, std::less<>>;

// Registers an operator with one output.
void Define(OperatorTable& table, const std::string& name, at::Tensor (*compute)(const Call&));

void AddElementwiseOperators(OperatorTable& table);
void AddShapeOperators(OperatorTable& table);
void AddLayerOperators(OperatorTable& table);
void AddRecurrentOperators(OperatorTable& table);
void AddResizeOperator(OperatorTable& table);

const OperatorTable& Operators();

}  // namespace skidpad::nn
