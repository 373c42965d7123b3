#include <c10/core/GradMode.h>

#include "skidpad/nn/interpreter.h"
#include "skidpad/nn/steadiness.h"
#include "skidpad/nn/torch_graph.h"

namespace skidpad::nn {
namespace {

void StateWindow(const Call& call, Node& node) {
  const bool is_pool = node.op == "MaxPool" || node.op == "AveragePool";
  if (!is_pool && node.op != "Conv" && node.op != "ConvTranspose") return;
  const Shape kernel = is_pool ? call.Ints("kernel_shape") : call[1].sizes().slice(2).vec();
  node.attributes["kernel_shape"].ints = kernel;
  if (node.op == "ConvTranspose") return;
  const Sliding sliding(call, kernel);
  Shape& pads = node.attributes["pads"].ints = sliding.pads_before;
  pads.insert(pads.end(), sliding.pads_after.begin(), sliding.pads_after.end());
  node.attributes.erase("auto_pad");
}

}  // namespace

std::optional<FoldedGraph> TorchGraph::Fold(const std::vector<Port>& inputs) const {
  UseOneTorchThread();
  const c10::NoGradGuard no_gradients;
  FoldedGraph folded{{.opset = interpreter_->graph().opset, .inputs = inputs}};
  bool is_foldable = true;
  const auto flows = [&](const std::string& name) { return folded.shapes.contains(name); };
  const auto note = [&](const std::string& name, const at::Tensor& value) {
    is_foldable = folded.shapes.emplace(name, value.sizes().vec()).second && is_foldable &&
                  value.scalar_type() == at::kFloat && value.numel() > 0 &&
                  !folded.graph.weights.contains(name);
  };
  const Tensors given = ZerosFor(inputs);
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    note(inputs[i].name, given[i]);
    if (!is_foldable) return std::nullopt;
    FillWithPattern({given[i].data_ptr<float>(), static_cast<std::size_t>(given[i].numel())});
  }
  const Tensors outputs =
      interpreter_->Run(given, [&](const Node& original, const Call& call, const Tensors& results) {
        if (original.op == "Shape" || original.op == "Size" ||
            std::ranges::none_of(original.inputs, flows)) {
          is_foldable = is_foldable && std::ranges::none_of(original.outputs, flows);
          return;
        }
        Node node = original;
        if ((node.op == "Dropout" || node.op == "Cast") && flows(node.inputs[0]) && call.Wants(0))
          node = {"Identity", {node.inputs[0]}, {node.outputs[0]}};
        StateWindow(call, node);
        for (std::size_t i = 0; i < node.inputs.size(); ++i) {
          if (call.Given(i) && !flows(node.inputs[i]))
            folded.graph.weights[node.inputs[i]] = FromTensor(call[i]);
        }
        for (std::size_t i = 0; i < node.outputs.size(); ++i) {
          if (call.Wants(i)) note(node.outputs[i], results[i]);
        }
        folded.graph.nodes.push_back(std::move(node));
      });
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    const std::string& name = interpreter_->graph().outputs[i].name;
    if (!is_foldable || !flows(name)) return std::nullopt;
    folded.graph.outputs.push_back({name, folded.shapes[name]});
    folded.outputs_for_pattern.push_back(FromTensor(outputs[i]).Floats());
  }
  return folded;
}

}  // namespace skidpad::nn
