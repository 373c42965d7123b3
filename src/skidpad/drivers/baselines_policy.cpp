#include "skidpad/drivers/baselines_policy.h"

#include <algorithm>
#include <set>

#include "skidpad/base/error.h"
#include "skidpad/base/text.h"
#include "skidpad/nn/graph_builder.h"
#include "skidpad/nn/safetensors.h"

namespace skidpad {
namespace {

struct Family {
  std::vector<std::string> layers;
  std::string_view activation;
  bool squashes;
  bool clips = false;
};

// The linear layers and CrossQ's normalisations of torch Sequentials, in order.
std::vector<std::string> Sequence(const nn::TensorMap& tensors,
                                  std::initializer_list<std::string> prefixes) {
  std::vector<std::string> layers;
  for (const std::string& prefix : prefixes) {
    const auto first = std::ssize(layers);
    for (const auto& [name, tensor] : tensors) {
      if (name.starts_with(prefix + '.') &&
          (name.ends_with(".weight") || name.ends_with(".ra_mean")))
        layers.push_back(name.substr(0, name.rfind('.')));
    }
    std::sort(layers.begin() + first, layers.end(), NaturalLess);
  }
  return layers;
}

Family FamilyOf(const nn::TensorMap& tensors, const PolicyOptions& options) {
  for (const auto& [name, tensor] : tensors) {
    if (name.find("features_extractor") != std::string::npos) {
      throw InputError("the tensor '{}' belongs to a feature extractor. Export the policy to ONNX",
                       Excerpt(name));
    }
  }
  if (tensors.contains("action_net.weight")) {
    return {
        Sequence(tensors, {"mlp_extractor.shared_net", "mlp_extractor.policy_net", "action_net"}),
        "Tanh", options.squash_output.value_or(false)};
  }
  if (tensors.contains("action_net.0.weight")) {  // ARS, whose linear policy has no bias.
    return {Sequence(tensors, {"action_net"}), "Relu",
            options.squash_output.value_or(tensors.contains("action_net.0.bias"))};
  }
  if (Sequence(tensors, {"actor.mu"}).empty()) {
    throw InputError(
        "holds no Stable-Baselines3 policy, which has the tensor 'actor.mu.weight', "
        "'actor.mu.0.weight' or 'action_net.weight'. Its first tensor is '{}'",
        tensors.empty() ? "" : Excerpt(tensors.begin()->first));
  }
  // With state-dependent exploration, SAC's head is a Sequential that clips.
  return {Sequence(tensors, {"actor.latent_pi", "actor.mu"}), "Relu", true,
          tensors.contains("actor.log_std") && tensors.contains("actor.mu.0.weight")};
}

struct Linear {
  nn::Shape shape;
  std::vector<float> weight, bias;
};

// Hands out the actor's tensors, and knows which are left over.
class ActorTensors {
 public:
  explicit ActorTensors(const nn::TensorMap& tensors) : tensors_(tensors) {}

  // `inputs` is 0 for the first layer.
  Linear TakeLinear(const std::string& layer, std::int64_t inputs, bool needs_bias) {
    const nn::TensorData& weight = tensors_.at(*used_.insert(layer + ".weight").first);
    const nn::Shape& shape = weight.shape;
    if (shape.size() != 2 || nn::ElementCount(shape) == 0 || (inputs > 0 && shape[1] != inputs)) {
      throw InputError("the tensor '{}.weight' has shape {}, but must be outputs x {}",
                       Excerpt(layer), nn::ShapeText(shape),
                       inputs > 0 ? std::to_string(inputs) : "inputs");
    }
    return {shape, nn::ToFloats(weight),
            needs_bias || tensors_.contains(layer + ".bias") ? TakeRow(layer + ".bias", shape[0])
                                                             : std::vector<float>(shape[0])};
  }

  // Outside training, a batch renormalisation only scales and shifts what `next` takes.
  void FoldInto(Linear& next, const std::string& layer, double epsilon) {
    const std::int64_t width = next.shape[1];
    const std::vector<float> mean = TakeRow(layer + ".ra_mean", width);
    const std::vector<float> variance = TakeRow(layer + ".ra_var", width);
    const std::vector<float> scale = TakeRow(layer + ".scale", width);
    const std::vector<float> shift = TakeRow(layer + ".bias", width);
    used_.insert(layer + ".steps");
    for (std::int64_t row = 0; row < next.shape[0]; ++row) {
      double bias = next.bias[row];
      for (std::int64_t i = 0; i < width; ++i) {
        float& weight = next.weight[row * width + i];
        const double gain = scale[i] / std::sqrt(variance[i] + epsilon);
        bias += weight * (shift[i] - gain * mean[i]);
        weight = static_cast<float>(weight * gain);
      }
      next.bias[row] = static_cast<float>(bias);
    }
  }

  void RefuseLeftOvers() const {
    constexpr auto kBesideTheAction = std::to_array<std::string_view>(
        {"critic", "actor_target.", "value_net.", "mlp_extractor.value_net.", "lstm_critic.",
         "log_std", "actor.log_std"});
    for (const auto& tensor : tensors_) {
      const std::string& name = tensor.first;
      if (used_.contains(name) || std::ranges::any_of(kBesideTheAction, [&](auto start) {
            return name.starts_with(start);
          }))
        continue;
      throw InputError(
          "the tensor '{}' may change the action, and is no part of a plain MLP. Export the policy "
          "to ONNX",
          Excerpt(name));
    }
  }

 private:
  std::vector<float> TakeRow(const std::string& name, std::int64_t width) {
    const auto found = tensors_.find(name);
    if (found == tensors_.end() || found->second.shape != nn::Shape{width})
      throw InputError("the tensor '{}' must be there, with {} values", Excerpt(name), width);
    used_.insert(name);
    return nn::ToFloats(found->second);
  }

  const nn::TensorMap& tensors_;
  std::set<std::string> used_;
};

std::vector<Linear> LinearsOf(const nn::TensorMap& tensors, const Family& family, double epsilon) {
  ActorTensors actor(tensors);
  std::vector<Linear> linears;
  std::string normalisation;
  for (const std::string& layer : family.layers) {
    if (!tensors.contains(layer + ".weight")) {
      normalisation = layer;
      continue;
    }
    linears.push_back(actor.TakeLinear(layer, linears.empty() ? 0 : linears.back().shape[0],
                                       /*needs_bias=*/!tensors.contains("action_net.0.weight")));
    if (!normalisation.empty())
      actor.FoldInto(linears.back(), std::exchange(normalisation, {}), epsilon);
  }
  actor.RefuseLeftOvers();
  return linears;
}

}  // namespace

float Policy::Action(float output) const {
  return squashes ? std::tanh(std::clamp(output, -clip, clip)) : output;
}

Policy PolicyFromTensors(const nn::TensorMap& tensors, const PolicyOptions& options) {
  const Family family = FamilyOf(tensors, options);
  const std::vector<Linear> linears = LinearsOf(tensors, family, options.batch_norm_eps);
  nn::GraphBuilder builder(family.layers.front(), {linears.at(0).shape[1]}, 0);
  for (const Linear& linear : linears) {
    builder.Dense(linear.shape[0]);
    if (&linear != &linears.back())
      builder.Apply(options.activation.empty() ? std::string(family.activation)
                                               : options.activation);
  }
  nn::Graph graph = builder.Finish(family.layers.back() + ".output");
  auto linear = linears.begin();
  for (const nn::Node& node : graph.nodes) {
    if (node.op != "Gemm") continue;
    graph.weights[node.inputs[1]] = nn::TensorData::FromFloats(linear->shape, linear->weight);
    graph.weights[node.inputs[2]] = nn::TensorData::FromFloats({linear->shape[0]}, linear->bias);
    ++linear;
  }
  return {nn::MakeOnnxNetwork(graph),
          family.clips ? static_cast<float>(options.clip_mean) : HUGE_VALF, family.squashes};
}

}  // namespace skidpad
