#include "skidpad/nn/vgg.h"

#include <array>

namespace skidpad::nn {
namespace {

Attribute Ints(std::vector<std::int64_t> values) {
  return {Attribute::Kind::kInts, std::move(values)};
}

// The tensor, as floats. Its first size is free if `shape` starts with kFreeSize.
TensorData Take(TensorMap& tensors, const std::string& name, Shape shape) {
  const auto found = tensors.find(name);
  if (found == tensors.end()) throw InputError("not a VGG16: it has no tensor '{}'", name);
  const TensorData tensor = std::move(found->second);
  if (shape[0] == kFreeSize && !tensor.shape.empty()) shape[0] = tensor.shape[0];
  if (tensor.shape != shape) {
    throw InputError("not a VGG16: '{}' is {}, not {}", name, ShapeText(tensor.shape),
                     ShapeText(shape));
  }
  return TensorData::FromFloats(shape, ToFloats(tensor));
}

}  // namespace

Graph Vgg16Graph(TensorMap tensors) {
  constexpr std::array kConvolutions{2, 2, 3, 3, 3};
  Graph graph{.inputs = {{"image", {kFreeSize, 3, kFreeSize, kFreeSize}}}};
  std::string value = "image";
  std::int64_t channels = 3;
  int layer = 0;  // Activations and pools have numbers too.
  for (std::size_t block = 0; block < kConvolutions.size(); ++block, ++layer) {
    for (int i = 0; i < kConvolutions[block]; ++i, layer += 2) {
      const std::string name = fmt::format("features.{}", layer);
      graph.weights[name + ".weight"] =
          Take(tensors, name + ".weight", {kFreeSize, channels, 3, 3});
      channels = graph.weights[name + ".weight"].shape[0];
      graph.weights[name + ".bias"] = Take(tensors, name + ".bias", {channels});
      graph.nodes.push_back({"Conv",
                             {value, name + ".weight", name + ".bias"},
                             {name},
                             {{"pads", Ints({1, 1, 1, 1})}}});
      value = name + ".active";
      graph.nodes.push_back({"Relu", {name}, {value}});
    }
    graph.nodes.push_back({"MaxPool",
                           {value},
                           {fmt::format("stage{}", block + 1)},
                           {{"kernel_shape", Ints({2, 2})}, {"strides", Ints({2, 2})}}});
    value = graph.nodes.back().outputs[0];
  }
  graph.outputs = {{value}};
  return graph;
}

}  // namespace skidpad::nn
