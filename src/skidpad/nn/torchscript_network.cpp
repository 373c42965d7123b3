#include <c10/core/InferenceMode.h>
#include <torch/csrc/jit/api/module.h>
#include <torch/csrc/jit/ir/constants.h>
#include <torch/csrc/jit/passes/inliner.h>
#include <torch/csrc/jit/python/update_graph_executor_opt.h>
#include <torch/csrc/jit/serialization/import.h>

#include "skidpad/nn/device.h"
#include "skidpad/nn/steadiness.h"
#include "skidpad/nn/torch_session.h"
#include "skidpad/nn/untrained.h"

namespace skidpad::nn {
namespace {

using NamedTensors = std::vector<std::pair<std::string, at::Tensor>>;

// A dictionary's tensors are named by their keys, and all others "output0", "output1" and so on.
void Collect(const c10::IValue& value, const std::string& name, NamedTensors& tensors) {
  if (value.isTensor()) {
    tensors.emplace_back(name.empty() ? fmt::format("output{}", tensors.size()) : name,
                         value.toTensor());
  } else if (value.isTuple()) {
    for (const c10::IValue& item : value.toTupleRef().elements()) Collect(item, "", tensors);
  } else if (value.isList()) {
    for (const c10::IValue& item : value.toListRef()) Collect(item, "", tensors);
  } else if (value.isGenericDict()) {
    for (const auto& entry : value.toGenericDict())
      Collect(entry.value(), entry.key().isString() ? entry.key().toStringRef() : "", tensors);
  }
}

NamedTensors Forward(torch::jit::Module& module, Tensors inputs, at::Device device) {
  for (at::Tensor& input : inputs) input = input.to(device);
  // The optimiser rewrites a graph after its first runs, which would change the last bits.
  torch::jit::setGraphExecutorOptimize(false);
  NamedTensors outputs;
  try {
    Collect(module.forward({inputs.begin(), inputs.end()}), "", outputs);
  } catch (const std::exception& error) {
    throw InputError("{}", Gist(error));
  }
  return outputs;
}

// A module may keep state in its other attributes.
torch::jit::Module CopyWithSameWeights(const torch::jit::Module& module) {
  c10::IValue::HashIdentityIValueMap copied;
  for (const c10::IValue weight : module.parameters()) copied.emplace(weight, weight);
  return {c10::IValue(module._ivalue()).deepcopy(copied).toObject()};
}

// Tracing writes the mode into the graph, where eval() does not reach it.
bool HasDropoutOn(const torch::jit::Module& module) {
  const auto graph = module.get_method("forward").graph()->copy();
  torch::jit::Inline(*graph);
  for (torch::jit::Node* node : graph->nodes()) {
    if (std::string_view(node->kind().toQualString()).find("dropout") != std::string_view::npos &&
        node->inputs().size() == 3 && node->input(1)->type()->cast<c10::FloatType>() &&
        torch::jit::constant_as<double>(node->input(1)).value_or(0) > 0 &&
        torch::jit::constant_as<bool>(node->input(2)).value_or(false))
      return true;
  }
  return false;
}

class ScriptProgram final : public Program {
 public:
  ScriptProgram(const torch::jit::Module& module, std::vector<Port> inputs, at::Device device)
      : module_(module), inputs_(std::move(inputs)), device_(device) {
    UseOneTorchThread();
    const c10::InferenceMode no_gradients;
    torch::jit::Module copy = CopyWithSameWeights(module_);
    for (const auto& [name, tensor] : Forward(copy, ZerosFor(inputs_), device_))
      outputs.push_back({name, tensor.sizes().vec()});
  }

  [[nodiscard]] std::unique_ptr<Session> NewSession() const override {
    return MakeTorchSession(
        inputs_, [this, copy = CopyWithSameWeights(module_)](const Tensors& inputs) mutable {
          Tensors tensors;
          for (auto& [name, tensor] : Forward(copy, inputs, device_))
            tensors.push_back(std::move(tensor));
          return tensors;
        });
  }

 private:
  const torch::jit::Module& module_;
  std::vector<Port> inputs_;
  at::Device device_;
};

class ScriptNetwork final : public Network, public ListsWeights {
 public:
  explicit ScriptNetwork(const std::filesystem::path& path)
      : module_(torch::jit::load(path.string(), device_)) {
    module_.eval();
    if (HasDropoutOn(module_)) throw RandomModel("a dropout that was saved in training mode");
    files = {path};
    const auto& arguments = module_.get_method("forward").function().getSchema().arguments();
    for (const c10::Argument& argument : std::span(arguments).subspan(1)) {
      if (!argument.default_value()) inputs.push_back({argument.name()});
    }
  }

  [[nodiscard]] std::unique_ptr<Program> Compile(const std::vector<Shape>& input_shapes,
                                                 Kernels /*kernels*/) const override {
    auto program =
        std::make_unique<ScriptProgram>(module_, WithShapes(inputs, input_shapes), device_);
    if (device_.is_cpu() && !IsSteady(*program, inputs.size()))
      throw RandomModel("a dropout or another layer that draws random numbers");
    return program;
  }

  [[nodiscard]] std::vector<TensorData> Weights() const override {
    std::vector<TensorData> weights;
    for (const at::Tensor weight : module_.parameters()) {
      const at::Tensor floats = weight.detach().to(at::kCPU, at::kFloat).contiguous();
      weights.push_back(TensorData::FromFloats(
          floats.sizes().vec(),
          {floats.const_data_ptr<float>(), static_cast<std::size_t>(floats.numel())}));
    }
    return weights;
  }

 private:
  at::Device device_{CurrentDevice()};
  torch::jit::Module module_;
};

}  // namespace

std::unique_ptr<Network> LoadTorchScript(const std::filesystem::path& path) {
  try {
    return std::make_unique<ScriptNetwork>(path);
  } catch (const RandomModel&) {
    throw;
  } catch (const std::exception& error) {
    throw InputError("cannot be loaded as TorchScript: {}", Gist(error));
  }
}

}  // namespace skidpad::nn
