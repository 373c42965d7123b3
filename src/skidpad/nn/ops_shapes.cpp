// Operators that make, retype and rearrange tensors.
#include <ATen/ExpandUtils.h>
#include <ATen/Functions.h>
#include <ATen/TensorOperators.h>

#include <algorithm>
#include <numeric>

#include "skidpad/nn/ops.h"

namespace skidpad::nn {
namespace {

using at::Tensor;

Tensor ListOf(at::IntArrayRef values) { return at::tensor(values, at::kLong); }

Tensor Constant(const Call& call) {
  if (const Attribute* value = call.Find("value")) return ToTensor(value->tensor);
  if (const Attribute* value = call.Find("value_ints")) return ListOf(value->ints);
  if (const Attribute* value = call.Find("value_floats"))
    return at::tensor(value->floats, at::kFloat);
  if (call.Find("value_int") != nullptr)
    return at::scalar_tensor(call.Int("value_int", 0), at::kLong);
  if (call.Find("value_float") != nullptr)
    return at::scalar_tensor(call.Float("value_float", 0), at::kFloat);
  throw Unsupported("text and sparse constants are not supported");
}

Tensor ConstantOfShape(const Call& call) {
  const Attribute* value = call.Find("value");
  const Shape shape = call.InputOrInts(0);
  ElementCount(shape);
  return (value != nullptr ? ToTensor(value->tensor) : at::zeros({1}))
      .reshape({})
      .expand(shape)
      .contiguous();
}

Tensor ShapeOf(const Call& call) {
  return ListOf(call[0].sizes()).slice(0, call.Int("start", 0), call.Int("end", call[0].dim()));
}

Tensor Range(const Call& call) {
  const double count =
      std::ceil((call[1].item<double>() - call[0].item<double>()) / call[2].item<double>());
  if (!(count < 0x1p31)) throw InputError("the range is endless or too long");
  return at::arange(static_cast<std::int64_t>(std::max(count, 0.0)), call[0].options()) * call[2] +
         call[0];
}

Tensors Dropout(const Call& call) {
  if (call.Given(2) && call[2].item<bool>() && (!call.Given(1) || call[1].item<double>() != 0)) {
    throw Unsupported("training mode is random and not supported; export the model after eval()");
  }
  if (!call.Wants(1)) return {call[0]};
  return {call[0], at::ones_like(call[0], at::kBool)};
}

Tensor Reshape(const Call& call) {
  Shape shape = call.InputOrInts(1);
  for (std::int64_t i = 0; i < std::ssize(shape) && call.Int("allowzero", 0) == 0; ++i) {
    if (shape[i] == 0) shape[i] = call[0].size(i);
  }
  return call[0].reshape(shape);
}

Tensor Flatten(const Call& call) {
  const at::IntArrayRef sizes = call[0].sizes();
  const std::int64_t wanted = call.Int("axis", 1);
  const auto axis =
      static_cast<std::size_t>(wanted == call[0].dim() ? wanted : Axis(wanted, call[0].dim()));
  return call[0].reshape(
      {c10::multiply_integers(sizes.slice(0, axis)), c10::multiply_integers(sizes.slice(axis))});
}

Tensor Squeeze(const Call& call) {
  const Shape axes = call.InputOrInts(1, "axes");
  return axes.empty() ? call[0].squeeze() : call[0].squeeze(axes);
}

Tensor Unsqueeze(const Call& call) {
  Shape axes = call.InputOrInts(1, "axes");
  for (std::int64_t& axis : axes) axis = Axis(axis, call[0].dim() + std::ssize(axes));
  std::ranges::sort(axes);
  Tensor result = call[0];
  for (const std::int64_t axis : axes) result = result.unsqueeze(axis);
  return result;
}

Tensor Transpose(const Call& call) {
  Shape reversed(static_cast<std::size_t>(call[0].dim()));
  std::iota(reversed.rbegin(), reversed.rend(), 0);
  return call[0].permute(call.Ints("perm", reversed));
}

Tensors Split(const Call& call) {
  const std::int64_t axis = call.Int("axis", 0);
  Shape sizes = call.InputOrInts(1, "split");
  if (sizes.empty()) {
    const auto parts = static_cast<std::int64_t>(std::max<std::size_t>(call.output_count(), 1));
    const std::int64_t length = call[0].size(axis);
    const std::int64_t each = (length + parts - 1) / parts;
    for (std::int64_t i = 0; i < parts; ++i)
      sizes.push_back(std::clamp<std::int64_t>(length - i * each, 0, each));
  }
  return call[0].split_with_sizes(sizes, axis);
}

Tensor Slice(const Call& call) {
  const Shape starts = call.InputOrInts(1, "starts");
  const Shape ends = call.InputOrInts(2, "ends");
  const Shape axes = call.InputOrInts(3, "axes");
  const Shape steps = call.InputOrInts(4);
  Tensor result = call[0];
  for (std::size_t i = 0; i < starts.size(); ++i) {
    const std::int64_t axis = axes.empty() ? static_cast<std::int64_t>(i) : axes.at(i);
    const std::int64_t step = steps.empty() ? 1 : steps.at(i);
    if (step >= 0) {
      result = result.slice(axis, starts[i], ends.at(i), step);
      continue;
    }
    // Backwards is forwards on the flipped axis, where index k is -1 - k.
    const std::int64_t start = std::max(starts[i], -result.size(axis));
    result = result.flip({axis}).slice(axis, -1 - start, -1 - ends.at(i),
                                       -std::max(step, -result.size(axis) - 1));
  }
  return result;
}

Tensor Gather(const Call& call) {
  const std::int64_t axis = Axis(call.Int("axis", 0), call[0].dim());
  const Tensor indices = call[1].to(call[0].device(), at::kLong).reshape({-1});
  Shape shape = call[0].sizes().vec();
  shape.insert(shape.erase(shape.begin() + axis), call[1].sizes().begin(), call[1].sizes().end());
  return call[0]
      .index_select(axis, at::where(indices < 0, indices + call[0].size(axis), indices))
      .reshape(shape);
}

Tensor Expand(const Call& call) {
  const Shape shape = at::infer_size(call[0].sizes(), call.InputOrInts(1));
  ElementCount(shape);
  return call[0].expand(shape);
}

Tensor Pad(const Call& call) {
  const Shape pads = call.InputOrInts(1, "pads");
  const Shape axes = call.InputOrInts(3);
  const std::string mode = call.Text("mode", "constant");
  const at::Scalar value = call.Given(2) ? call[2].item() : at::Scalar(call.Float("value", 0));
  Tensor result = call[0];
  for (std::size_t i = 0; i < pads.size() / 2; ++i) {
    const std::int64_t axis =
        Axis(axes.empty() ? static_cast<std::int64_t>(i) : axes.at(i), result.dim());
    const std::int64_t before = pads[i];
    const std::int64_t after = pads[i + pads.size() / 2];
    const std::int64_t size = result.size(axis);
    if (before == 0 && after == 0) continue;
    if (mode == "constant") {
      Shape from_last_axis(static_cast<std::size_t>(2 * (result.dim() - 1 - axis)));
      from_last_axis.insert(from_last_axis.end(), {before, after});
      result = at::constant_pad_nd(result, from_last_axis, value);
      continue;
    }
    Tensor source = at::arange(-before, size + after, result.options().dtype(at::kLong));
    if (mode == "wrap") {
      source = source.remainder(size);
    } else if (mode == "reflect" && size > 1) {
      source = size - 1 - (source.remainder(2 * size - 2) - (size - 1)).abs();
    }
    result = result.index_select(axis, source.clamp(0, size - 1));
  }
  return result;
}

}  // namespace

void AddShapeOperators(OperatorTable& table) {
  Define(table, "Identity", [](const Call& call) { return call[0]; });
  Define(table, "Cast", [](const Call& call) {
    return call[0].to(TorchType(ElementTypeFromOnnx(call.Int("to", 0))));
  });
  Define(table, "CastLike", [](const Call& call) { return call[0].to(call[1].scalar_type()); });
  Define(table, "Size",
         [](const Call& call) { return at::scalar_tensor(call[0].numel(), at::kLong); });
  Define(table, "Concat",
         [](const Call& call) { return at::cat(call.inputs(), call.Int("axis", 0)); });
  Define(table, "Tile", [](const Call& call) { return call[0].repeat(call.InputOrInts(1)); });
  Define(table, "Constant", Constant);
  Define(table, "ConstantOfShape", ConstantOfShape);
  Define(table, "Shape", ShapeOf);
  Define(table, "Range", Range);
  Define(table, "Reshape", Reshape);
  Define(table, "Flatten", Flatten);
  Define(table, "Squeeze", Squeeze);
  Define(table, "Unsqueeze", Unsqueeze);
  Define(table, "Transpose", Transpose);
  Define(table, "Slice", Slice);
  Define(table, "Gather", Gather);
  Define(table, "Expand", Expand);
  Define(table, "Pad", Pad);
  table["Dropout"] = Dropout;
  table["Split"] = Split;
}

}  // namespace skidpad::nn
