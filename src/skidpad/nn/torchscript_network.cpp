#include <c10/core/InferenceMode.h>
#include <torch/csrc/jit/api/module.h>
#include <torch/csrc/jit/python/update_graph_executor_opt.h>
#include <torch/csrc/jit/serialization/import.h>

#include "skidpad/nn/device.h"
#include "skidpad/nn/torch_session.h"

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

class ScriptProgram final : public Program {
 public:
  ScriptProgram(const torch::jit::Module& module, std::vector<Port> inputs, at::Device device)
      : module_(module), inputs_(std::move(inputs)), device_(device) {
    UseOneTorchThread();
    const c10::InferenceMode no_gradients;
    torch::jit::Module copy = module_.deepcopy();
    for (const auto& [name, tensor] : Forward(copy, ZerosFor(inputs_), device_))
      outputs.push_back({name, tensor.sizes().vec()});
  }

  [[nodiscard]] std::unique_ptr<Session> NewSession() const override {
    // A module may keep state in its attributes, so each session has its own.
    return MakeTorchSession(inputs_,
                            [this, copy = module_.deepcopy()](const Tensors& inputs) mutable {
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

class ScriptNetwork final : public Network {
 public:
  explicit ScriptNetwork(const std::filesystem::path& path)
      : module_(torch::jit::load(path.string(), device_)) {
    module_.eval();
    files = {path};
    const auto& arguments = module_.get_method("forward").function().getSchema().arguments();
    for (const c10::Argument& argument : std::span(arguments).subspan(1)) {
      if (!argument.default_value()) inputs.push_back({argument.name()});
    }
  }

  [[nodiscard]] std::unique_ptr<Program> Compile(const std::vector<Shape>& input_shapes,
                                                 Kernels /*kernels*/) const override {
    return std::make_unique<ScriptProgram>(module_, WithShapes(inputs, input_shapes), device_);
  }

 private:
  at::Device device_{CurrentDevice()};
  torch::jit::Module module_;
};

}  // namespace

std::unique_ptr<Network> LoadTorchScript(const std::filesystem::path& path) {
  try {
    return std::make_unique<ScriptNetwork>(path);
  } catch (const std::exception& error) {
    throw InputError("cannot be loaded as TorchScript: {}", Gist(error));
  }
}

}  // namespace skidpad::nn
