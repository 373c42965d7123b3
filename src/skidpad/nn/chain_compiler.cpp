#include "skidpad/nn/chain_compiler.h"

#include <ATen/Functions.h>
#include <ATen/TensorOperators.h>

#include <set>

namespace skidpad::nn {
namespace {

using at::Tensor;

// Beyond this, torch's blocked convolutions win and its overhead no longer matters.
constexpr std::int64_t kMaxValues = 1 << 22;

template <class Number>
std::vector<Number> ListOf(const Tensor& tensor) {
  const Tensor plain = tensor.to(c10::CppTypeToScalarType<Number>::value).contiguous();
  return {plain.const_data_ptr<Number>(), plain.const_data_ptr<Number>() + plain.numel()};
}

Tensor OffsetsOf(const Grid& grid) {
  const auto steps = [](int count, int step) { return at::arange(count, at::kLong) * step; };
  return grid.start + steps(grid.channels, grid.channel_step).reshape({1, -1, 1, 1}) +
         steps(grid.rows, grid.row_step).reshape({-1, 1}) + steps(grid.columns, grid.column_step);
}

// Follows the one value that depends on the input through the graph. At each point that value is
// `scale * buffer[offsets] + shift`, so rearranging and normalising it cost nothing at run time.
// Each step returns false if the kernels cannot express it.
class ChainCompiler {
 public:
  explicit ChainCompiler(const Tensor& input) {
    chain_.input_size = static_cast<std::size_t>(input.numel());
    Restart(at::arange(input.numel(), at::kLong).reshape(input.sizes()));
  }

  bool Take(const Node& node, const Call& call, std::size_t flowing_input) {
    static const std::set<std::string> rearranging{"Identity",  "Dropout", "Transpose",
                                                   "Reshape",   "Flatten", "Squeeze",
                                                   "Unsqueeze", "Slice",   "Gather"};
    if (node.op == "Add" || node.op == "Sub" || node.op == "Mul" || node.op == "Div") {
      return Arithmetic(node.op, call[1 - flowing_input], flowing_input == 0);
    }
    if (flowing_input != 0) return false;
    if (rearranging.contains(node.op)) return Rearrange(node, call);
    if (node.op == "Cast") return true;  // To float: the caller checks every value's type.
    if (node.op == "BatchNormalization") return Normalise(call);
    if (node.op == "Conv") return Convolve(call);
    if (node.op == "MaxPool") return Pool(call);
    if (node.op == "MatMul") return Dense(call[1], {});
    if (node.op == "Gemm") {
      return call.Int("transA", 0) == 0 &&
             Dense((call.Int("transB", 0) != 0 ? call[1].t() : call[1]) * call.Float("alpha", 1),
                   call.Given(2) ? call[2] * call.Float("beta", 1) : Tensor());
    }
    return Activate(node.op, call);
  }

  [[nodiscard]] at::IntArrayRef shape() const { return offsets_.sizes(); }

  std::optional<Chain> Finish() {
    if (chain_.layers.empty()) return std::nullopt;
    chain_.output_offsets = ListOf<int>(offsets_);
    chain_.output_scales = ListOf<float>(scale_);
    chain_.output_shifts = ListOf<float>(shift_);
    return std::move(chain_);
  }

 private:
  void Restart(Tensor offsets) {
    offsets_ = std::move(offsets);
    scale_ = at::ones(offsets_.sizes());
    shift_ = at::zeros(offsets_.sizes());
  }

  [[nodiscard]] bool IsPlain() const {
    return (scale_ == 1).all().item<bool>() && (shift_ == 0).all().item<bool>();
  }

  bool Rearrange(const Node& node, const Call& call) {
    for (Tensor* part : {&offsets_, &scale_, &shift_}) {
      Tensors inputs = call.inputs();
      inputs[0] = *part;
      *part = Operators().find(node.op)->second({node, call.opset(), inputs})[0];
    }
    return true;
  }

  bool Arithmetic(const std::string& op, const Tensor& constant, bool flows_first) {
    if (op == "Div" && !flows_first) return false;
    if (op == "Mul" || op == "Div") {
      scale_ = op == "Mul" ? scale_ * constant : scale_ / constant;
      shift_ = op == "Mul" ? shift_ * constant : shift_ / constant;
    } else {
      shift_ = op == "Add"   ? shift_ + constant
               : flows_first ? shift_ - constant
                             : constant - shift_;
      if (op == "Sub" && !flows_first) scale_ = -scale_;
    }
    return shift_.sizes() == offsets_.sizes();
  }

  bool Normalise(const Call& call) {
    Shape by_channel(static_cast<std::size_t>(offsets_.dim()), 1);
    by_channel[1] = -1;
    const Tensor gain = call[1] / (call[4] + call.Float("epsilon", 1e-5)).sqrt();
    return Arithmetic("Mul", gain.reshape(by_channel), true) &&
           Arithmetic("Add", (call[2] - call[3] * gain).reshape(by_channel), true);
  }

  // Starts a layer whose window slides over the flowing value.
  [[nodiscard]] std::optional<ChainLayer> SlideOver(const Sliding& sliding) const {
    if (offsets_.dim() != 4 || offsets_.size(0) != 1 || sliding.dilations != Shape{1, 1})
      return std::nullopt;
    const auto small = [](std::int64_t value) { return static_cast<int>(value); };
    const int start = offsets_.flatten()[0].item<int>();
    const auto step = [&](int axis) {
      return offsets_.size(axis) > 1 ? offsets_.select(axis, 1).flatten()[0].item<int>() - start
                                     : 1;
    };
    const Grid grid{start,
                    small(offsets_.size(2)),
                    small(offsets_.size(3)),
                    small(offsets_.size(1)),
                    step(2),
                    step(3),
                    step(1)};
    if (!OffsetsOf(grid).equal(offsets_)) return std::nullopt;
    return ChainLayer{.input = grid,
                      .kernel_rows = small(sliding.kernel[0]),
                      .kernel_columns = small(sliding.kernel[1]),
                      .row_stride = small(sliding.strides[0]),
                      .column_stride = small(sliding.strides[1]),
                      .pad_top = small(sliding.pads_before[0]),
                      .pad_left = small(sliding.pads_before[1]),
                      .rows = small(sliding.output[0]),
                      .columns = small(sliding.output[1]),
                      .channels = grid.channels};
  }

  // `weights` is taps by channels.
  void Push(ChainLayer layer, const Tensor& weights, const Tensor& biases) {
    const std::vector<float> listed = ListOf<float>(weights);
    layer.channels = static_cast<int>(weights.size(1));
    layer.weights.assign(listed.begin(), listed.end());
    layer.biases = ListOf<float>(biases);
    chain_.layers.push_back(std::move(layer));
  }

  bool Convolve(const Call& call) {
    const Sliding sliding(call, call[1].sizes().slice(2).vec());
    std::optional<ChainLayer> layer = SlideOver(sliding);
    if (!layer || call.Int("group", 1) != 1) return false;
    const Tensor scale = scale_.narrow(2, 0, 1).narrow(3, 0, 1);
    const Tensor shift = shift_.narrow(2, 0, 1).narrow(3, 0, 1);
    if ((scale_ != scale).any().item<bool>() || (shift_ != shift).any().item<bool>()) return false;

    Tensor weights = call[1];
    Tensor biases = call.Given(2) ? call[2] : at::zeros({weights.size(0)});
    layer->padded = sliding.pads_before != Shape{0, 0} || sliding.pads_after != Shape{0, 0};
    if (layer->padded) {
      layer->input_scales = ListOf<float>(scale);
      layer->input_shifts = ListOf<float>(shift);
    } else {
      biases = biases + (weights * shift).sum({1, 2, 3});
      weights = weights * scale;
    }
    Push(std::move(*layer), weights.permute({2, 3, 1, 0}).flatten(0, 2), biases);
    Restart(OffsetsOf(chain_.layers.back().Output()));
    return true;
  }

  bool Pool(const Call& call) {
    std::optional<ChainLayer> layer = SlideOver(Sliding(call, call.Ints("kernel_shape")));
    if (!layer || !FoldIntoLastLayer()) return false;
    // The kernel reads whole vectors of channels.
    if (layer->input.channel_step != 1 || layer->channels != chain_.layers.back().channels ||
        layer->input.start % chain_.layers.back().padded_channels() != 0) {
      return false;
    }
    layer->kind = ChainLayer::Kind::kMaxPool;
    chain_.layers.push_back(std::move(*layer));
    Restart(OffsetsOf(chain_.layers.back().Output()));
    return true;
  }

  bool Dense(const Tensor& weights, const Tensor& biases) {
    if (weights.dim() != 2 || offsets_.numel() != weights.size(0) || weights.numel() > kMaxValues)
      return false;
    Tensor total = shift_.flatten().matmul(weights);
    if (biases.defined()) total = total + biases.flatten();
    Push({.kind = ChainLayer::Kind::kDense, .taps = ListOf<int>(offsets_)},
         weights * scale_.reshape({-1, 1}), total);
    Shape shape = offsets_.sizes().vec();
    shape.back() = weights.size(1);
    Restart(at::arange(weights.size(1), at::kLong).reshape(shape));
    return true;
  }

  // Moves the pending scale and shift into the last layer's weights.
  bool FoldIntoLastLayer() {
    if (chain_.layers.empty()) return false;
    if (IsPlain()) return true;
    ChainLayer& layer = chain_.layers.back();
    if (layer.kind == ChainLayer::Kind::kMaxPool ||
        layer.activation != ChainLayer::Activation::kNone)
      return false;
    const Tensor channel = offsets_.flatten().remainder(layer.padded_channels());
    const Tensor scale = at::ones({layer.channels}).index_copy(0, channel, scale_.flatten());
    const Tensor shift = at::zeros({layer.channels}).index_copy(0, channel, shift_.flatten());
    if (!scale.take(channel).equal(scale_.flatten()) ||
        !shift.take(channel).equal(shift_.flatten()))
      return false;
    const std::vector<float> scales = ListOf<float>(scale);
    const std::vector<float> shifts = ListOf<float>(shift);
    for (std::size_t i = 0; i < layer.weights.size(); ++i)
      layer.weights[i] *= scales[i % scales.size()];
    for (std::size_t i = 0; i < scales.size(); ++i)
      layer.biases[i] = layer.biases[i] * scales[i] + shifts[i];
    Restart(offsets_);
    return true;
  }

  bool Activate(const std::string& op, const Call& call) {
    using enum ChainLayer::Activation;
    static const std::map<std::string, ChainLayer::Activation> known{{"Relu", kRelu},
                                                                     {"LeakyRelu", kLeakyRelu},
                                                                     {"Elu", kElu},
                                                                     {"Tanh", kTanh},
                                                                     {"Sigmoid", kSigmoid}};
    if (!known.contains(op) || !FoldIntoLastLayer() || chain_.layers.back().activation != kNone)
      return false;
    // The gradient is read off the output's sign, which a negative slope would hide.
    if (call.Float("alpha", 1) < 0) return false;
    chain_.layers.back().activation = known.at(op);
    chain_.layers.back().alpha = static_cast<float>(call.Float("alpha", op == "Elu" ? 1 : 0.01));
    return true;
  }

  Chain chain_;
  Tensor offsets_, scale_, shift_;
};

bool IsSmallFloat(const Tensor& value) {
  return value.scalar_type() == at::kFloat && value.numel() > 0 && value.numel() <= kMaxValues;
}

std::optional<Chain> FollowInput(const Interpreter& interpreter,
                                 const Interpreter::Values& values) {
  const Graph& graph = interpreter.graph();
  if (graph.inputs.size() != 1 || graph.outputs.size() != 1) return std::nullopt;
  std::string flowing = graph.inputs[0].name;
  if (!IsSmallFloat(values.at(flowing))) return std::nullopt;
  std::set<std::string> from_input{flowing};
  ChainCompiler compiler(values.at(flowing));
  for (const Node& node : graph.nodes) {
    const auto uses = std::ranges::count_if(
        node.inputs, [&](const std::string& name) { return from_input.contains(name); });
    if (uses == 0 || node.op == "Shape" || node.op == "Size")
      continue;  // Constant for fixed shapes.
    const auto position = std::ranges::find(node.inputs, flowing);
    if (uses > 1 || position == node.inputs.end() || node.outputs.empty() ||
        !values.contains(node.outputs[0]) || !IsSmallFloat(values.at(node.outputs[0])) ||
        !compiler.Take(node, interpreter.CallOf(node, values),
                       static_cast<std::size_t>(position - node.inputs.begin()))) {
      return std::nullopt;
    }
    flowing = node.outputs[0];
    // The kernels check no bounds, so they must have understood each node as torch did.
    if (compiler.shape() != values.at(flowing).sizes()) return std::nullopt;
    from_input.insert(node.outputs.begin(), node.outputs.end());
  }
  return flowing == graph.outputs[0].name ? compiler.Finish() : std::nullopt;
}

}  // namespace

std::optional<Chain> CompileChain(const Interpreter& interpreter,
                                  const Interpreter::Values& values) {
  try {
    return FollowInput(interpreter, values);
  } catch (const c10::Error&) {
    return std::nullopt;  // Weights of a shape that torch's operator forgives. It runs them, then.
  }
}

}  // namespace skidpad::nn
