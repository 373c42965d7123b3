#include "skidpad/nn/resnet.h"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <set>

#include "skidpad/base/files.h"
#include "skidpad/base/json.h"
#include "skidpad/base/text.h"
#include "skidpad/nn/hub.h"

namespace skidpad::nn {
namespace {

constexpr double kNormEpsilon = 1e-5;

// Where a file keeps a convolution and the normalisation after it.
struct UnitNames {
  std::string conv;
  std::string norm;
};

// The two libraries' names. Stages, blocks and units count from zero here.
class Naming {
 public:
  explicit Naming(const TensorMap& tensors) : timm_(tensors.contains("conv1.weight")) {
    if (tensors.contains("resnet.embedder.embedder.convolution.weight")) root_ = "resnet.";
  }

  [[nodiscard]] UnitNames Stem() const {
    return timm_ ? UnitNames{"conv1", "bn1"} : Within(root_ + "embedder.embedder");
  }
  [[nodiscard]] UnitNames Unit(int stage, int block, int unit) const {
    const std::string path = Block(stage, block);
    if (!timm_) return Within(fmt::format("{}.layer.{}", path, unit));
    return {fmt::format("{}.conv{}", path, unit + 1), fmt::format("{}.bn{}", path, unit + 1)};
  }
  [[nodiscard]] UnitNames Shortcut(int stage, int block) const {
    const std::string path = Block(stage, block);
    return timm_ ? UnitNames{path + ".downsample.0", path + ".downsample.1"}
                 : Within(path + ".shortcut");
  }
  [[nodiscard]] std::string Classifier() const { return timm_ ? "fc" : "classifier.1"; }

 private:
  static UnitNames Within(const std::string& path) {
    return {path + ".convolution", path + ".normalization"};
  }
  [[nodiscard]] std::string Block(int stage, int block) const {
    return timm_ ? fmt::format("layer{}.{}", stage + 1, block)
                 : fmt::format("{}encoder.stages.{}.layers.{}", root_, stage, block);
  }

  bool timm_;
  std::string root_;
};

struct Value {
  std::string name;
  std::int64_t channels = 0;
};

Attribute Integer(std::int64_t value) { return {.kind = Attribute::Kind::kInt, .ints = {value}}; }

class ResNetBuilder {
 public:
  ResNetBuilder(TensorMap tensors, ResNetStrides strides)
      : names_(tensors), tensors_(std::move(tensors)), strides_(strides) {}

  Graph Build() {
    graph_.inputs.push_back({"image", {kFreeSize, 3, kFreeSize, kFreeSize}});
    Value value = Apply("Relu", Conv(names_.Stem(), {"image", 3}, 2, "stem.conv"), "stem.relu");
    value = Apply("MaxPool", value, "stem");
    Slide(3, 2);
    for (int stage = 0; Has(names_.Unit(stage, 0, 0).conv); ++stage) {
      for (int block = 0; Has(names_.Unit(stage, block, 0).conv); ++block)
        value = Block(stage, block, value);
    }
    value = Apply("Flatten", Apply("GlobalAveragePool", value, "average"), "pooled");
    if (Has(names_.Classifier())) value = Classify(value);
    graph_.outputs.push_back({value.name, {kFreeSize, value.channels}});
    for (const auto& [name, tensor] : tensors_) {
      if (!name.ends_with("num_batches_tracked"))
        throw Unsupported("tensor '{}' is no part of a plain ResNet", Excerpt(name));
    }
    return std::move(graph_);
  }

 private:
  [[nodiscard]] bool Has(const std::string& layer) const {
    return tensors_.contains(layer + ".weight");
  }

  // kFreeSize in `shape` accepts any size above zero.
  TensorData Take(const std::string& name, const Shape& shape) {
    const auto entry = tensors_.extract(name);
    if (entry.empty()) throw InputError("a ResNet needs the tensor '{}', which is missing", name);
    const TensorData& tensor = entry.mapped();
    if (!std::ranges::equal(tensor.shape, shape, [](std::int64_t size, std::int64_t wanted) {
          return wanted == kFreeSize ? size > 0 : size == wanted;
        })) {
      throw InputError("tensor '{}' has shape {}; it must be {}", name, ShapeText(tensor.shape),
                       ShapeText(shape));
    }
    return TensorData::FromFloats(tensor.shape, ToFloats(tensor));
  }

  Value Apply(const std::string& op, const Value& input, const std::string& output) {
    graph_.nodes.push_back({op, {input.name}, {output}});
    return {output, input.channels};
  }

  void Attach(const std::string& name, TensorData weights) {
    graph_.nodes.back().inputs.push_back(name);
    graph_.weights[name] = std::move(weights);
  }

  void Slide(std::int64_t kernel, std::int64_t stride) {
    auto& attributes = graph_.nodes.back().attributes;
    attributes["kernel_shape"].ints = {kernel, kernel};
    attributes["strides"].ints = {stride, stride};
    attributes["pads"].ints.assign(4, kernel / 2);
  }

  Value Conv(const UnitNames& unit, const Value& input, int stride, const std::string& output) {
    const TensorData kernel = Take(unit.conv + ".weight", Shape(4, kFreeSize));
    const Shape& shape = kernel.shape;
    if (input.channels % shape[1] != 0 || shape[2] != shape[3] || shape[2] % 2 == 0) {
      throw InputError("tensor '{}.weight' has shape {}; it must be odd, square and fit {} inputs",
                       unit.conv, ShapeText(shape), input.channels);
    }
    const auto norm = [&](const char* part) { return Take(unit.norm + part, {shape[0]}).Floats(); };
    const std::vector<float> gains = norm(".weight");
    const std::vector<float> means = norm(".running_mean");
    const std::vector<float> variances = norm(".running_var");
    std::vector<float> biases = norm(".bias");
    std::vector<float> weights = kernel.Floats();
    const std::size_t per_channel = weights.size() / biases.size();
    for (std::size_t channel = 0; channel < biases.size(); ++channel) {
      const double scale = gains[channel] / std::sqrt(variances[channel] + kNormEpsilon);
      for (float& weight : std::span(weights).subspan(channel * per_channel, per_channel))
        weight = static_cast<float>(weight * scale);
      biases[channel] = static_cast<float>(biases[channel] - means[channel] * scale);
    }
    Apply("Conv", input, output);
    Attach(output + ".weight", TensorData::FromFloats(shape, weights));
    Attach(output + ".bias", TensorData::FromFloats({shape[0]}, biases));
    Slide(shape[2], stride);
    graph_.nodes.back().attributes["group"] = Integer(input.channels / shape[1]);
    return {output, shape[0]};
  }

  Value Block(int stage, int block, const Value& input) {
    const std::string stage_name = fmt::format("stage{}", stage + 1);
    const std::string name = fmt::format("{}.{}", stage_name, block);
    const int stride = block == 0 && (stage > 0 || strides_.in_first_stage) ? 2 : 1;
    const int units = Has(names_.Unit(stage, block, 2).conv) ? 3 : 2;
    const int striding_unit = units == 3 && !strides_.before_bottleneck ? 1 : 0;
    const UnitNames projection = names_.Shortcut(stage, block);
    const Value shortcut =
        Has(projection.conv) ? Conv(projection, input, stride, name + ".shortcut") : input;
    Value value = input;
    for (int unit = 0; unit < units; ++unit) {
      value = Conv(names_.Unit(stage, block, unit), value, unit == striding_unit ? stride : 1,
                   fmt::format("{}.conv{}", name, unit + 1));
      if (unit + 1 < units) value = Apply("Relu", value, fmt::format("{}.relu{}", name, unit + 1));
    }
    value = Apply("Add", value, name + ".sum");
    graph_.nodes.back().inputs.push_back(shortcut.name);
    return Apply("Relu", value, Has(names_.Unit(stage, block + 1, 0).conv) ? name : stage_name);
  }

  Value Classify(const Value& features) {
    TensorData weights = Take(names_.Classifier() + ".weight", {kFreeSize, features.channels});
    const std::int64_t classes = weights.shape[0];
    Apply("Gemm", features, "logits");
    graph_.nodes.back().attributes["transB"] = Integer(1);
    Attach("classifier.weight", std::move(weights));
    Attach("classifier.bias", Take(names_.Classifier() + ".bias", {classes}));
    return {"logits", classes};
  }

  Naming names_;
  TensorMap tensors_;
  ResNetStrides strides_;
  Graph graph_;
};

// Some variants, such as resnetblur50, have a plain ResNet's tensors and compute something else.
bool IsPlainTimmResNet(std::string_view architecture) {
  for (const std::string_view family : {"resnet", "wide_resnet", "resnext"}) {
    if (architecture.starts_with(family)) {
      const std::string_view size = architecture.substr(family.size());
      const bool grouped = family == "resnext";
      return size.find_first_not_of(grouped ? "0123456789_xd" : "0123456789_") == size.npos;
    }
  }
  return false;
}

ResNetStrides ReadStrides(const std::filesystem::path& path) {
  const Json config = ParseJson(ReadText(path, 64 * kMegabyte), path.string());
  const auto get = [&](const char* key, const Json& fallback = {}) {
    return config.is_object() ? config.value(key, fallback) : fallback;
  };
  const Json architecture = get("architecture", get("model_type"));
  if (!architecture.is_string() || !IsPlainTimmResNet(architecture.get<std::string>()) ||
      get("hidden_act", "relu") != "relu") {
    throw Unsupported(
        "{}: the architecture is {}, and only plain ResNets with ReLU load from safetensors. "
        "Export any other model to ONNX or TorchScript",
        path.string(), Excerpt(ToText(architecture)));
  }
  return {get("downsample_in_first_stage") == true, get("downsample_in_bottleneck") == true};
}

}  // namespace

Graph ResNetGraph(TensorMap tensors, ResNetStrides strides) {
  return ResNetBuilder(std::move(tensors), strides).Build();
}

Graph ReadResNet(const std::filesystem::path& folder) {
  const ResNetStrides strides = ReadStrides(folder / kHubConfig);
  const std::filesystem::path weights = folder / kHubWeights;
  TensorMap tensors = ReadSafetensors(weights).tensors;
  try {
    Graph graph = ResNetGraph(std::move(tensors), strides);
    graph.files = {folder / kHubConfig, weights};
    return graph;
  } catch (const InputError& error) {
    throw InputError("{}: {}", weights.string(), error.what());
  }
}

void CutGraph(Graph& graph, const std::string& value) {
  const auto last = std::ranges::find_if(
      graph.nodes, [&](const Node& node) { return std::ranges::count(node.outputs, value) > 0; });
  if (last == graph.nodes.end()) throw InputError("the network has no value '{}'", value);
  graph.nodes.erase(last + 1, graph.nodes.end());
  std::set<std::string> used;
  for (const Node& node : graph.nodes) used.insert(node.inputs.begin(), node.inputs.end());
  std::erase_if(graph.weights, [&](const auto& entry) { return !used.contains(entry.first); });
  graph.outputs = {{value}};
}

}  // namespace skidpad::nn
