// Convolutions, pools, dense layers and normalisation.
#include <ATen/Functions.h>
#include <ATen/TensorOperators.h>

#include <algorithm>

#include <ATen/functorch/BatchedTensorImpl.h>
#include "skidpad/nn/ops.h"

namespace skidpad::nn {
namespace {

using at::Tensor;

// The input length that the windows span along axis `i`, padding included.
std::int64_t Span(const Sliding& sliding, std::size_t i) {
  return (sliding.output[i] - 1) * sliding.strides[i] +
         (sliding.kernel[i] - 1) * sliding.dilations[i] + 1;
}

// Pads or trims `x` to exactly what the windows span.
Tensor FitToWindows(const Tensor& x, const Sliding& sliding, double value,
                    bool padded_already = false) {
  Shape pads;
  for (std::size_t i = sliding.kernel.size(); i-- > 0;) {
    const std::int64_t before = padded_already ? 0 : sliding.pads_before[i];
    pads.insert(pads.end(),
                {before, Span(sliding, i) - before - x.size(static_cast<std::int64_t>(i) + 2)});
  }
  return at::constant_pad_nd(x, pads, value);
}

// The sum of each window of a fitted tensor.
Tensor WindowSums(Tensor x, const Sliding& sliding) {
  for (std::size_t i = 0; i < sliding.kernel.size(); ++i) {
    const std::int64_t reach = (sliding.kernel[i] - 1) * sliding.dilations[i] + 1;
    x = x.unfold(static_cast<std::int64_t>(i) + 2, reach, sliding.strides[i])
            .slice(-1, 0, reach, sliding.dilations[i])
            .sum(-1);
  }
  return x;
}

Tensor Conv(const Call& call) {
  const Sliding sliding(call, call[1].sizes().slice(2).vec());
  const bool symmetric = sliding.pads_before == sliding.pads_after;
  Tensor x = symmetric ? call[0] : FitToWindows(call[0], sliding, 0);
  if (x.dim() == 4 && !at::functorch::isBatchedTensor(x))
    x = x.contiguous(at::MemoryFormat::ChannelsLast);
  const Shape none(sliding.kernel.size());
  return at::convolution(x, call[1], call.Given(2) ? call[2] : Tensor(), sliding.strides,
                         symmetric ? sliding.pads_before : none, sliding.dilations,
                         /*transposed=*/false, none, call.Int("group", 1));
}

Tensor ConvTranspose(const Call& call) {
  const auto rank = static_cast<std::size_t>(std::max<std::int64_t>(call[1].dim() - 2, 0));
  const Shape strides = call.Ints("strides", Shape(rank, 1));
  const Shape none(rank);
  const Tensor whole =
      at::convolution(call[0], call[1], {}, strides, none, call.Ints("dilations", Shape(rank, 1)),
                      /*transposed=*/true, none, call.Int("group", 1));
  const Shape pads = call.Ints("pads", Shape(2 * rank));
  const Shape extra = call.Ints("output_padding", none);
  const Shape wanted = call.Ints("output_shape");
  const std::string auto_pad = call.Text("auto_pad", "NOTSET");
  Shape growth;
  for (std::size_t i = rank; i-- > 0;) {
    const auto axis = static_cast<std::int64_t>(i) + 2;
    std::int64_t before = pads.at(i);
    std::int64_t cut = before + pads.at(i + rank);
    if (!wanted.empty() || auto_pad.starts_with("SAME")) {
      cut = whole.size(axis) + extra.at(i) -
            (wanted.empty() ? call[0].size(axis) * strides.at(i) : wanted.at(i));
      before = std::max<std::int64_t>(0, auto_pad == "SAME_UPPER" ? cut / 2 : cut - cut / 2);
    }
    growth.insert(growth.end(), {-before, extra.at(i) + before - cut});
  }
  const Tensor fitted = at::constant_pad_nd(whole, growth, 0);
  Shape by_channel(rank + 1, 1);
  by_channel[0] = -1;
  return call.Given(2) ? fitted + call[2].reshape(by_channel) : fitted;
}

Tensor MaxPool(const Call& call) {
  if (call.Wants(1)) throw Unsupported("the indices of the maxima are not supported");
  const Sliding sliding(call, call.Ints("kernel_shape"));
  // Torch pads without a copy, but only evenly and by up to half a window.
  const bool plain = sliding.pads_before == sliding.pads_after && call.Int("ceil_mode", 0) == 0 &&
                     std::ranges::equal(sliding.pads_before, sliding.kernel,
                                        [](auto pad, auto size) { return 2 * pad <= size; });
  Tensor x = call[0].is_floating_point() ? call[0] : call[0].to(at::kDouble);
  if (!plain) x = FitToWindows(x, sliding, -std::numeric_limits<double>::infinity());
  const auto pool = sliding.kernel.size() == 1   ? at::max_pool1d
                    : sliding.kernel.size() == 2 ? at::max_pool2d
                                                 : at::max_pool3d;
  return pool(x, sliding.kernel, sliding.strides,
              plain ? sliding.pads_before : Shape(sliding.kernel.size()), sliding.dilations, false)
      .to(call[0].scalar_type());
}

Tensor AveragePool(const Call& call) {
  const Sliding sliding(call, call.Ints("kernel_shape"));
  const bool count_padding = call.Int("count_include_pad", 0) != 0;
  Shape counted = call[0].sizes().slice(2).vec();
  for (std::size_t i = 0; count_padding && i < counted.size(); ++i)
    counted[i] += sliding.pads_before[i] + sliding.pads_after[i];
  const Tensor ones = at::ones(counted, call[0].options()).unsqueeze(0).unsqueeze(0);
  return WindowSums(FitToWindows(call[0], sliding, 0), sliding) /
         WindowSums(FitToWindows(ones, sliding, 0, count_padding), sliding);
}

Shape AxesFrom(std::int64_t first, const Tensor& x) {
  Shape axes;
  for (std::int64_t axis = first; axis < x.dim(); ++axis) axes.push_back(axis);
  return axes;
}

Tensor Gemm(const Call& call) {
  const Tensor a = call.Int("transA", 0) != 0 ? call[0].t() : call[0];
  const Tensor b = call.Int("transB", 0) != 0 ? call[1].t() : call[1];
  if (!call.Given(2)) return a.mm(b) * call.Float("alpha", 1);
  return at::addmm(call[2], a, b, call.Float("beta", 1), call.Float("alpha", 1));
}

Tensor BatchNormalization(const Call& call) {
  if (call.Int("training_mode", 0) != 0)
    throw Unsupported("training mode is not supported; export the model after eval()");
  return at::batch_norm(call[0], call[1], call[2], call[3], call[4], /*training=*/false, 0,
                        call.Float("epsilon", 1e-5), /*cudnn_enabled=*/false);
}

Tensor InstanceNormalization(const Call& call) {
  return at::group_norm(call[0], call[0].size(1), call[1], call[2], call.Float("epsilon", 1e-5));
}

Tensors LayerNormalization(const Call& call) {
  const auto axis = static_cast<std::size_t>(Axis(call.Int("axis", -1), call[0].dim()));
  const auto [normal, mean, per_deviation] = at::native_layer_norm(
      call[0], call[0].sizes().slice(axis), {}, {}, call.Float("epsilon", 1e-5));
  return {call.Given(2) ? at::addcmul(call[2], normal, call[1]) : normal * call[1], mean,
          per_deviation};
}

}  // namespace

Sliding::Sliding(const Call& call, Shape kernel_shape) : kernel(std::move(kernel_shape)) {
  const std::size_t rank = kernel.size();
  strides = call.Ints("strides", Shape(rank, 1));
  dilations = call.Ints("dilations", Shape(rank, 1));
  const Shape pads = call.Ints("pads", Shape(2 * rank));
  const auto in_range = [](const Shape& values, std::size_t count, std::int64_t least) {
    return values.size() == count && std::ranges::all_of(values, [&](auto value) {
             return value >= least && value <= 1 << 20;
           });
  };
  if (std::cmp_not_equal(rank + 2, call[0].dim()) || !in_range(kernel, rank, 1) ||
      !in_range(strides, rank, 1) || !in_range(dilations, rank, 1) ||
      !in_range(pads, 2 * rank, 0)) {
    throw InputError("its window of {} does not suit an input of {}", ShapeText(kernel),
                     ShapeText(call[0].sizes().vec()));
  }
  const std::string auto_pad = call.Text("auto_pad", "NOTSET");
  for (std::size_t i = 0; i < rank; ++i) {
    const std::int64_t size = call[0].size(static_cast<std::int64_t>(i) + 2);
    const std::int64_t reach = (kernel[i] - 1) * dilations[i] + 1;
    std::int64_t before = pads[i];
    std::int64_t after = pads[i + rank];
    if (auto_pad.starts_with("SAME")) {
      const std::int64_t total =
          std::max<std::int64_t>(0, (size - 1) / strides[i] * strides[i] + reach - size);
      before = auto_pad == "SAME_UPPER" ? total / 2 : total - total / 2;
      after = total - before;
    }
    const std::int64_t room = size + before + after - reach;
    // In ceiling mode a last, partial window counts if it starts before the trailing padding.
    const std::int64_t whole = room < 0 ? 0 : room / strides[i] + 1;
    const bool partial = call.Int("ceil_mode", 0) != 0 && room % strides[i] != 0 &&
                         whole * strides[i] < size + before;
    if (whole == 0 && !partial)
      throw InputError("its window of {} is larger than its input of {}", ShapeText(kernel),
                       ShapeText(call[0].sizes().vec()));
    pads_before.push_back(before);
    pads_after.push_back(after);
    output.push_back(whole + (partial ? 1 : 0));
  }
}

void AddLayerOperators(OperatorTable& table) {
  Define(table, "Conv", Conv);
  Define(table, "ConvTranspose", ConvTranspose);
  Define(table, "MaxPool", MaxPool);
  Define(table, "AveragePool", AveragePool);
  Define(table, "GlobalAveragePool",
         [](const Call& call) { return call[0].mean(AxesFrom(2, call[0]), /*keepdim=*/true); });
  Define(table, "GlobalMaxPool",
         [](const Call& call) { return call[0].amax(AxesFrom(2, call[0]), /*keepdim=*/true); });
  Define(table, "MatMul", [](const Call& call) { return call[0].matmul(call[1]); });
  Define(table, "Gemm", Gemm);
  Define(table, "BatchNormalization", BatchNormalization);
  Define(table, "InstanceNormalization", InstanceNormalization);
  table["LayerNormalization"] = LayerNormalization;
}

}  // namespace skidpad::nn
