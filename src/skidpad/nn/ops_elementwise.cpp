// Arithmetic, comparisons, activations and reductions.
#include <ATen/Functions.h>
#include <ATen/TensorOperators.h>

#include <numeric>

#include "skidpad/nn/ops.h"

namespace skidpad::nn {
namespace {

using at::Tensor;

Tensor Divide(const Call& call) {
  return call[0].is_floating_point() ? call[0] / call[1] : at::div(call[0], call[1], "trunc");
}

Tensor Clip(const Call& call) {
  Tensor x = call[0];
  if (call.Find("min") != nullptr) x = x.clamp_min(call.Float("min", 0));
  if (call.Find("max") != nullptr) x = x.clamp_max(call.Float("max", 0));
  if (call.Given(1)) x = at::maximum(x, call[1]);
  if (call.Given(2)) x = at::minimum(x, call[2]);
  return x;
}

template <Tensor (*kCombine)(const Tensor&, const Tensor&)>
Tensor Fold(const Call& call) {
  Tensor result = call[0];
  for (std::size_t i = 1; i < call.inputs().size(); ++i) result = kCombine(result, call[i]);
  return result;
}

Tensor Plus(const Tensor& a, const Tensor& b) { return a + b; }

template <bool kLogarithm>
Tensor Softmax(const Call& call) {
  const auto along = [](const Tensor& x, std::int64_t axis) {
    return kLogarithm ? x.log_softmax(axis) : x.softmax(axis);
  };
  if (call.opset() >= 13) return along(call[0], call.Int("axis", -1));
  return along(call[0].flatten(call.Int("axis", 1)), -1).reshape(call[0].sizes());
}

// `reduce` sees one last axis that holds all the values to combine.
Tensor Reduce(const Call& call, Tensor (*reduce)(const Tensor&)) {
  const Tensor& x = call[0];
  Shape axes = call.InputOrInts(1, "axes");
  if (axes.empty() && call.Int("noop_with_empty_axes", 0) == 0) {
    axes.resize(static_cast<std::size_t>(x.dim()));
    std::iota(axes.begin(), axes.end(), 0);
  }
  Shape kept_shape = x.sizes().vec();
  Shape ends;
  for (std::int64_t& axis : axes) {
    axis = Axis(axis, x.dim());
    kept_shape[axis] = 1;
    ends.push_back(x.dim() - std::ssize(axes) + std::ssize(ends));
  }
  const Tensor lined_up =
      axes.empty() ? x.unsqueeze(-1) : x.movedim(axes, ends).flatten(ends.front());
  const Tensor result = reduce(lined_up).to(x.scalar_type());
  return call.Int("keepdims", 1) != 0 ? result.reshape(kept_shape) : result;
}

template <bool kLargest>
Tensor Extreme(const Tensor& x) {
  if (x.size(-1) > 0) return kLargest ? x.amax(-1) : x.amin(-1);
  const double infinity = std::numeric_limits<double>::infinity();
  return at::full_like(x.sum(-1), kLargest ? -infinity : infinity);
}

Tensor ArgMax(const Call& call) {
  const std::int64_t axis = call.Int("axis", 0);
  const bool keep = call.Int("keepdims", 1) != 0;
  if (call.Int("select_last_index", 0) == 0) return call[0].argmax(axis, keep);
  return call[0].size(axis) - 1 - call[0].flip({axis}).argmax(axis, keep);
}

void AddActivations(OperatorTable& table) {
  Define(table, "Relu", [](const Call& call) { return call[0].relu(); });
  Define(table, "Sigmoid", [](const Call& call) { return call[0].sigmoid(); });
  Define(table, "Tanh", [](const Call& call) { return call[0].tanh(); });
  Define(table, "Softplus", [](const Call& call) { return at::softplus(call[0]); });
  Define(table, "Softsign", [](const Call& call) { return call[0] / (call[0].abs() + 1); });
  Define(table, "Mish", [](const Call& call) { return at::mish(call[0]); });
  Define(table, "HardSwish", [](const Call& call) { return at::hardswish(call[0]); });
  Define(table, "Elu", [](const Call& call) { return at::elu(call[0], call.Float("alpha", 1)); });
  Define(table, "Selu", [](const Call& call) {
    return at::elu(call[0], call.Float("alpha", 1.6732632), call.Float("gamma", 1.050701));
  });
  Define(table, "LeakyRelu",
         [](const Call& call) { return at::leaky_relu(call[0], call.Float("alpha", 0.01)); });
  Define(table, "PRelu",
         [](const Call& call) { return at::where(call[0] < 0, call[0] * call[1], call[0]); });
  Define(table, "Gelu",
         [](const Call& call) { return at::gelu(call[0], call.Text("approximate", "none")); });
  Define(table, "HardSigmoid", [](const Call& call) {
    return (call[0] * call.Float("alpha", 0.2) + call.Float("beta", 0.5)).clamp(0, 1);
  });
  Define(table, "Clip", Clip);
  Define(table, "Softmax", Softmax<false>);
  Define(table, "LogSoftmax", Softmax<true>);
}

void AddReductions(OperatorTable& table) {
  Define(table, "ReduceSum",
         [](const Call& call) { return Reduce(call, [](const Tensor& x) { return x.sum(-1); }); });
  Define(table, "ReduceMean", [](const Call& call) {
    return Reduce(call, [](const Tensor& x) {
      return x.is_floating_point() ? x.mean(-1) : x.sum(-1) / x.size(-1);
    });
  });
  Define(table, "ReduceProd",
         [](const Call& call) { return Reduce(call, [](const Tensor& x) { return x.prod(-1); }); });
  Define(table, "ReduceL2", [](const Call& call) {
    return Reduce(call, [](const Tensor& x) { return x.square().sum(-1).sqrt(); });
  });
  Define(table, "ReduceMax", [](const Call& call) { return Reduce(call, Extreme<true>); });
  Define(table, "ReduceMin", [](const Call& call) { return Reduce(call, Extreme<false>); });
  Define(table, "ArgMax", ArgMax);
}

}  // namespace

void AddElementwiseOperators(OperatorTable& table) {
  using Unary = Tensor (*)(const Tensor&);
  for (const auto& [name, function] :
       std::initializer_list<std::pair<const char*, Unary>>{{"Abs", at::abs},
                                                            {"Acos", at::acos},
                                                            {"Asin", at::asin},
                                                            {"Atan", at::atan},
                                                            {"Ceil", at::ceil},
                                                            {"Cos", at::cos},
                                                            {"Erf", at::erf},
                                                            {"Exp", at::exp},
                                                            {"Floor", at::floor},
                                                            {"IsNaN", at::isnan},
                                                            {"Log", at::log},
                                                            {"Neg", at::neg},
                                                            {"Not", at::logical_not},
                                                            {"Reciprocal", at::reciprocal},
                                                            {"Round", at::round},
                                                            {"Sign", at::sign},
                                                            {"Sin", at::sin},
                                                            {"Sqrt", at::sqrt},
                                                            {"Tan", at::tan}}) {
    table[name] = [compute = function](const Call& call) { return Tensors{compute(call[0])}; };
  }
  using Binary = Tensor (*)(const Tensor&, const Tensor&);
  for (const auto& [name, function] :
       std::initializer_list<std::pair<const char*, Binary>>{{"Add", Plus},
                                                             {"And", at::logical_and},
                                                             {"Equal", at::eq},
                                                             {"Greater", at::gt},
                                                             {"GreaterOrEqual", at::ge},
                                                             {"Less", at::lt},
                                                             {"LessOrEqual", at::le},
                                                             {"Mul", at::mul},
                                                             {"Or", at::logical_or},
                                                             {"Xor", at::logical_xor}}) {
    table[name] = [compute = function](const Call& call) {
      return Tensors{compute(call[0], call[1])};
    };
  }
  Define(table, "Sub", [](const Call& call) { return call[0] - call[1]; });
  Define(table, "Div", Divide);
  Define(table, "Pow",
         [](const Call& call) { return call[0].pow(call[1]).to(call[0].scalar_type()); });
  Define(table, "Mod", [](const Call& call) {
    return call.Int("fmod", 0) != 0 ? call[0].fmod(call[1]) : call[0].remainder(call[1]);
  });
  Define(table, "Where", [](const Call& call) { return at::where(call[0], call[1], call[2]); });
  Define(table, "Max", Fold<at::maximum>);
  Define(table, "Min", Fold<at::minimum>);
  Define(table, "Sum", Fold<Plus>);
  Define(table, "Mean",
         [](const Call& call) { return Fold<Plus>(call) / std::ssize(call.inputs()); });
  AddActivations(table);
  AddReductions(table);
}

}  // namespace skidpad::nn
