#include "skidpad/drivers/baselines_policy.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "skidpad/base/files.h"
#include "skidpad/base/json_lines.h"
#include "skidpad/base/text.h"
#include "skidpad/base/zip_archive.h"
#include "skidpad/nn/graph_builder.h"
#include "skidpad/nn/onnx_file.h"
#include "skidpad/nn/safetensors.h"
#include "skidpad/nn/state_dict.h"

namespace skidpad {
namespace {

struct Family {
  std::vector<std::string> layers;
  std::string_view activation;
  Squash squash;
};

// The layers of a torch Sequential that have weights, in order.
std::vector<std::string> Sequence(const nn::TensorMap& tensors, const std::string& prefix) {
  std::vector<std::string> layers;
  for (const auto& [name, tensor] : tensors) {
    if (name.starts_with(prefix + '.') && name.ends_with(".weight"))
      layers.push_back(name.substr(0, name.rfind('.')));
  }
  std::ranges::sort(layers, NaturalLess);
  return layers;
}

Family FamilyOf(const nn::TensorMap& tensors) {
  const auto chain = [&](std::initializer_list<const char*> parts) {
    std::vector<std::string> layers;
    for (const char* part : parts)
      std::ranges::copy(Sequence(tensors, part), std::back_inserter(layers));
    return layers;
  };
  for (const auto& [name, tensor] : tensors) {
    if (name.find("features_extractor") != std::string::npos) {
      throw InputError("the tensor '{}' belongs to a feature extractor. Export the policy to ONNX",
                       Excerpt(name));
    }
  }
  if (tensors.contains("action_net.weight")) {
    return {chain({"mlp_extractor.shared_net", "mlp_extractor.policy_net", "action_net"}), "Tanh",
            Squash::kNone};
  }
  if (Sequence(tensors, "actor.mu").empty()) {
    throw InputError(
        "holds no Stable-Baselines3 policy, which has the tensor 'actor.mu.weight', "
        "'actor.mu.0.weight' or 'action_net.weight'. Its first tensor is '{}'",
        tensors.empty() ? "" : Excerpt(tensors.begin()->first));
  }
  // With state-dependent exploration, SAC's head is a Sequential that clips.
  const bool clips = tensors.contains("actor.log_std") && tensors.contains("actor.mu.0.weight");
  return {chain({"actor.latent_pi", "actor.mu"}), "Relu",
          clips ? Squash::kClippedTanh : Squash::kTanh};
}

// The settings hold the activation's class as text beside its pickle.
std::string_view ActivationIn(const Json& settings) {
  const Json* options = FindMember(settings, "policy_kwargs");
  const Json* activation = options != nullptr ? FindMember(*options, "activation_fn") : nullptr;
  if (activation == nullptr) return "";
  const std::string text = ToText(*activation);
  for (const std::string_view name : {"Relu", "Tanh", "Elu", "LeakyRelu", "Sigmoid"}) {
    if (Lowercase(text).find(fmt::format(".{}'", Lowercase(name))) != std::string::npos)
      return name;
  }
  throw InputError(
      "activation_fn = {}: must be ReLU, Tanh, ELU, LeakyReLU or Sigmoid. Export the policy to "
      "ONNX",
      Excerpt(text));
}

}  // namespace

float Squashed(float output, Squash squash) {
  if (squash == Squash::kNone) return output;
  return std::tanh(squash == Squash::kClippedTanh ? std::clamp(output, -2.0F, 2.0F) : output);
}

Policy PolicyFromTensors(const nn::TensorMap& tensors, std::string_view activation) {
  const Family family = FamilyOf(tensors);
  std::optional<nn::GraphBuilder> builder;
  std::int64_t width = 0;
  for (const std::string& layer : family.layers) {
    const nn::Shape& shape = tensors.at(layer + ".weight").shape;
    if (shape.size() != 2 || nn::ElementCount(shape) == 0 || (builder && shape[1] != width)) {
      throw InputError("the tensor '{}.weight' has shape {}, but must be outputs x {}",
                       Excerpt(layer), nn::ShapeText(shape),
                       builder ? std::to_string(width) : "inputs");
    }
    width = shape[0];
    if (!tensors.contains(layer + ".bias") || tensors.at(layer + ".bias").shape != nn::Shape{width})
      throw InputError("the tensor '{}.bias' must be there, with {} values", Excerpt(layer), width);
    if (builder) {
      builder->Apply(std::string(activation.empty() ? family.activation : activation));
    } else {
      builder.emplace(layer, nn::Shape{shape[1]}, 0);
    }
    builder->Dense(width);
  }
  nn::Graph graph = builder->Finish(family.layers.back());
  auto layer = family.layers.begin();
  for (const nn::Node& node : graph.nodes) {
    if (node.op != "Gemm") continue;
    for (const std::size_t input : {1, 2}) {
      const nn::TensorData& tensor = tensors.at(*layer + (input == 1 ? ".weight" : ".bias"));
      graph.weights[node.inputs[input]] =
          nn::TensorData::FromFloats(tensor.shape, nn::ToFloats(tensor));
    }
    ++layer;
  }
  return {nn::MakeOnnxNetwork(graph), family.squash};
}

Policy PolicyFromArchive(std::string_view bytes) {
  if (!bytes.starts_with("PK")) return PolicyFromTensors(nn::ParseStateDict(bytes));
  const ZipArchive archive(bytes);
  const std::optional<std::string> weights = archive.Find("policy.pth");
  if (!weights && archive.Find("data.pkl")) return PolicyFromTensors(nn::ParseStateDict(bytes));
  if (!weights)
    throw InputError("this zip archive has no policy.pth, so Stable-Baselines3 did not save it");
  const std::optional<std::string> data = archive.Find("data");
  const Json settings = data ? ParseJson(archive.Read(*data, 256 * kMegabyte), "data") : Json();
  return PolicyFromTensors(nn::ParseStateDict(archive.Read(*weights, nn::kMaxModelBytes)),
                           ActivationIn(settings));
}

}  // namespace skidpad
