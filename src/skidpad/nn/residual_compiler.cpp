#include <algorithm>
#include <cstring>

#include "skidpad/nn/device.h"
#include "skidpad/nn/residual.h"
#include "skidpad/nn/residual_layers.h"

namespace skidpad::nn {
namespace {

using LayerKind = ResidualLayer::Kind;

constexpr std::int64_t kMaxValueFloats = std::int64_t{1} << 27U;
constexpr int kMaxKernel = 11;

Shape Ints(const Node& node, std::string_view name, const Shape& fallback) {
  const auto found = node.attributes.find(name);
  return found == node.attributes.end() ? fallback : found->second.ints;
}

// The one value that all of an attribute's entries have, or -1.
std::int64_t Uniform(const Node& node, std::string_view name, std::int64_t fallback) {
  const Shape values = Ints(node, name, {fallback});
  return !values.empty() && std::ranges::count(values, values[0]) == std::ssize(values) ? values[0]
                                                                                        : -1;
}

bool HasDefault(const Node& node, std::string_view name, const Attribute& usual) {
  const auto found = node.attributes.find(name);
  return found == node.attributes.end() ||
         (found->second.floats == usual.floats && found->second.texts == usual.texts);
}

bool Fits(std::int64_t rows, std::int64_t columns, std::int64_t channels) {
  return std::min({rows, columns, channels}) > 0 && std::max({rows, columns, channels}) <= 32768 &&
         rows * columns * channels <= kMaxValueFloats;
}

// Each method returns false for a node that the kernels cannot run.
class Compiler {
 public:
  explicit Compiler(const Graph& graph) : graph_(graph) {
    for (const Node& node : graph.nodes) {
      for (const std::string& name : node.inputs) ++readers_[name];
    }
    for (const auto& [name, tensor] : graph.weights) constants_[name] = &tensor;
  }

  std::unique_ptr<Program> Compile(const Shape& input) {
    if (graph_.inputs.size() != 1 || graph_.inputs[0].type != ElementType::kFloat ||
        graph_.outputs.size() != 1 || input.size() != 4 || input[0] != 1 ||
        !Fits(input[2], input[3], input[1]))
      return nullptr;
    values_.push_back(input);
    named_[graph_.inputs[0].name] = {};
    if (!std::ranges::all_of(graph_.nodes, [&](const Node& node) { return Take(node); }))
      return nullptr;
    const auto output = named_.find(graph_.outputs[0].name);
    if (output == named_.end() || !output->second.flat || layers_.empty() ||
        output->second.value != layers_.size() || readers_.contains(output->first))
      return nullptr;
    const Port port{output->first, {1, values_.back()[1]}};
    std::unique_ptr<Program> program = MakeResidualProgram(values_, std::move(layers_));
    program->outputs = {port};
    return program;
  }

 private:
  struct Named {
    std::size_t value = 0;
    bool flat = false;   // 1xC, not 1xCxHxW.
    bool fresh = false;  // Straight from a layer, so that it may still be changed.
  };

  bool Take(const Node& node) {
    if (node.inputs.empty() || node.outputs.size() != 1) return false;
    if (node.op == "Identity" && Constant(node, 0) != nullptr)
      return constants_.emplace(node.outputs[0], Constant(node, 0)).second;
    if (!named_.contains(node.inputs[0])) return false;
    if (node.op == "Conv") return TakeConv(node);
    if (node.op == "Gemm") return TakeDense(node);
    if (node.op == "Relu") return TakeRelu(node);
    if (node.op == "Add") return TakeAdd(node);
    if (node.op == "MaxPool") return TakeMaxPool(node);
    if (node.op == "GlobalAveragePool") return TakeAverage(node, /*flat=*/false);
    if (node.op == "ReduceMean") {
      const Shape axes = Ints(node, "axes", Integers(node, 1));
      return (std::ranges::is_permutation(axes, Shape{2, 3}) ||
              std::ranges::is_permutation(axes, Shape{-2, -1})) &&
             TakeAverage(node, Uniform(node, "keepdims", 1) == 0);
    }
    return TakeFlatten(node);
  }

  [[nodiscard]] const TensorData* Constant(const Node& node, std::size_t input) const {
    const auto found =
        input < node.inputs.size() ? constants_.find(node.inputs[input]) : constants_.end();
    return found == constants_.end() ? nullptr : found->second;
  }

  [[nodiscard]] Shape Integers(const Node& node, std::size_t input) const {
    const TensorData* tensor = Constant(node, input);
    if (tensor == nullptr || tensor->type != ElementType::kInt64 || tensor->bytes.empty())
      return {};
    Shape values(tensor->bytes.size() / sizeof(std::int64_t));
    std::memcpy(values.data(), tensor->bytes.data(), values.size() * sizeof(std::int64_t));
    return values;
  }

  [[nodiscard]] const Named& InputOf(const Node& node) const { return named_.at(node.inputs[0]); }

  bool AddLayer(const Node& node, ResidualLayer layer, std::int64_t channels, bool flat) {
    layer.input = InputOf(node).value;
    const Shape from = values_[layer.input];
    const auto size = [&](std::int64_t length) {
      const std::int64_t room = length + 2 * layer.pad - layer.kernel;
      return layer.kind == LayerKind::kAverage ? 1 : room < 0 ? 0 : room / layer.stride + 1;
    };
    if (!Fits(size(from[2]), size(from[3]), channels)) return false;
    named_[node.outputs[0]] = {values_.size(), flat, /*fresh=*/true};
    values_.push_back({1, channels, size(from[2]), size(from[3])});
    layers_.push_back(std::move(layer));
    return true;
  }

  bool AddSlidingLayer(const Node& node, LayerKind kind, std::int64_t kernel,
                       std::int64_t channels) {
    const std::int64_t stride = Uniform(node, "strides", 1);
    const std::int64_t pad = Uniform(node, "pads", 0);
    return !InputOf(node).flat && kernel >= 1 && kernel <= kMaxKernel && stride >= 1 &&
           stride <= kMaxKernel && pad >= 0 && pad < kernel && Uniform(node, "dilations", 1) == 1 &&
           Uniform(node, "group", 1) == 1 && Uniform(node, "ceil_mode", 0) == 0 &&
           HasDefault(node, "auto_pad", {.texts = {"NOTSET"}}) &&
           AddLayer(node, {.kind = kind, .kernel = kernel, .stride = stride, .pad = pad}, channels,
                    /*flat=*/false);
  }

  // Into the last layer.
  bool TakeWeights(const Node& node) {
    ResidualLayer& layer = layers_.back();
    const std::int64_t channels = values_.back()[1];
    const bool biased = node.inputs.size() > 2 && !node.inputs[2].empty();
    if (biased && Constant(node, 2) == nullptr) return false;
    layer.weights = Constant(node, 1)->Floats();
    layer.biases = biased ? Constant(node, 2)->Floats() : std::vector<float>(channels);
    return std::ssize(layer.biases) == channels &&
           std::ssize(layer.weights) ==
               channels * values_[layer.input][1] * layer.kernel * layer.kernel;
  }

  bool TakeConv(const Node& node) {
    const TensorData* kernel = Constant(node, 1);
    return kernel != nullptr && kernel->shape.size() == 4 && kernel->shape[2] == kernel->shape[3] &&
           AddSlidingLayer(node, LayerKind::kConv, kernel->shape[2], kernel->shape[0]) &&
           TakeWeights(node);
  }

  bool TakeDense(const Node& node) {
    const TensorData* matrix = Constant(node, 1);
    return matrix != nullptr && matrix->shape.size() == 2 && InputOf(node).flat &&
           Uniform(node, "transA", 0) == 0 && Uniform(node, "transB", 0) == 1 &&
           HasDefault(node, "alpha", {.floats = {1}}) &&
           HasDefault(node, "beta", {.floats = {1}}) &&
           AddLayer(node, {}, matrix->shape[0], /*flat=*/true) && TakeWeights(node);
  }

  bool TakeMaxPool(const Node& node) {
    return AddSlidingLayer(node, LayerKind::kMaxPool, Uniform(node, "kernel_shape", -1),
                           values_[InputOf(node).value][1]);
  }

  bool TakeAverage(const Node& node, bool flat) {
    return !InputOf(node).flat &&
           AddLayer(node, {.kind = LayerKind::kAverage}, values_[InputOf(node).value][1], flat);
  }

  bool TakeFlatten(const Node& node) {
    const Shape& layout = values_[InputOf(node).value];
    const Shape shape = Integers(node, 1);
    const bool flattens =
        node.op == "Flatten"
            ? Uniform(node, "axis", 1) == 1
            : node.op == "Reshape" && (shape == Shape{1, layout[1]} ||
                                       shape == Shape{-1, layout[1]} || shape == Shape{1, -1});
    if (!flattens || layout[2] * layout[3] != 1) return false;
    named_[node.outputs[0]] = {InputOf(node).value, /*flat=*/true};
    return true;
  }

  // The convolution that makes `name`, if nothing else reads that and no ReLU has been applied.
  ResidualLayer* OpenLayer(const std::string& name) {
    const Named& named = named_.at(name);
    if (!named.fresh || readers_.at(name) != 1) return nullptr;
    ResidualLayer& layer = layers_[named.value - 1];
    return layer.kind == LayerKind::kConv && !layer.relu ? &layer : nullptr;
  }

  bool TakeRelu(const Node& node) {
    ResidualLayer* layer = OpenLayer(node.inputs[0]);
    if (layer == nullptr) return false;
    layer->relu = true;
    named_[node.outputs[0]] = InputOf(node);
    return true;
  }

  bool TakeAdd(const Node& node) {
    if (node.inputs.size() != 2 || !named_.contains(node.inputs[1])) return false;
    const bool second_is_later = named_.at(node.inputs[1]).value > InputOf(node).value;
    const std::string& later = node.inputs[second_is_later ? 1 : 0];
    const Named sum = named_.at(later);
    const Named earlier = named_.at(node.inputs[second_is_later ? 0 : 1]);
    ResidualLayer* layer = OpenLayer(later);
    if (layer == nullptr || layer->shortcut || earlier.flat != sum.flat ||
        values_[earlier.value] != values_[sum.value])
      return false;
    layer->shortcut = earlier.value;
    named_[node.outputs[0]] = sum;
    return true;
  }

  const Graph& graph_;
  std::map<std::string, int> readers_;
  std::map<std::string, const TensorData*> constants_;
  std::map<std::string, Named> named_;
  std::vector<Shape> values_;
  std::vector<ResidualLayer> layers_;
};

}  // namespace

std::unique_ptr<Program> CompileResidual(const Graph& graph, const Shape& input) {
  if (CurrentDevice() != "cpu") return nullptr;
  return Compiler(graph).Compile(input);
}

}  // namespace skidpad::nn
