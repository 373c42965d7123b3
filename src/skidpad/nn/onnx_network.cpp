#include <c10/core/GradMode.h>

#include "skidpad/nn/chain_compiler.h"

namespace skidpad::nn {
namespace {

class InterpretedProgram final : public Program {
 public:
  InterpretedProgram(const Interpreter& interpreter, std::vector<Port> inputs)
      : interpreter_(interpreter), inputs_(std::move(inputs)) {}

  [[nodiscard]] std::unique_ptr<Session> NewSession() const override {
    return MakeTorchSession(inputs_,
                            [this](const Tensors& tensors) { return interpreter_.Run(tensors); });
  }

 private:
  const Interpreter& interpreter_;
  std::vector<Port> inputs_;
};

// An exporter saves an image's scaling as one of the first nodes.
bool ScalesBytes(const Graph& graph) {
  std::map<std::string, std::vector<float>> constants;
  for (const Node& node : graph.nodes) {
    if (node.op == "Conv" || node.op == "Gemm" || node.op == "MatMul") break;
    if (node.op == "Constant" && node.attributes.contains("value") && !node.outputs.empty()) {
      constants[node.outputs[0]] = node.attributes.at("value").tensor.Floats();
    }
    for (const std::string& name : node.inputs) {
      for (const float value :
           graph.weights.contains(name) ? graph.weights.at(name).Floats() : constants[name]) {
        if (node.op == "Mul" ? value > 0 && value < 0.02F
                             : (node.op == "Div" || node.op == "Sub") && value > 50)
          return true;
      }
    }
  }
  return false;
}

class OnnxNetwork final : public Network {
 public:
  explicit OnnxNetwork(Graph graph) : interpreter_(std::move(graph)) {
    inputs = interpreter_.graph().inputs;
    files = interpreter_.graph().files;
    knows_shapes = true;
  }

  [[nodiscard]] std::unique_ptr<Program> Compile(const std::vector<Shape>& input_shapes,
                                                 Kernels kernels) const override {
    UseOneTorchThread();
    const c10::NoGradGuard no_gradients;
    const std::vector<Port> shaped = WithShapes(inputs, input_shapes);
    const Interpreter::Values values = interpreter_.Trace(ZerosFor(shaped));
    std::optional<Chain> chain = kernels == Kernels::kFastest && interpreter_.device().is_cpu()
                                     ? CompileChain(interpreter_, values)
                                     : std::nullopt;
    std::unique_ptr<Program> program =
        chain ? MakeChainProgram(std::move(*chain))
              : std::make_unique<InterpretedProgram>(interpreter_, shaped);
    for (const Port& port : interpreter_.graph().outputs)
      program->outputs.push_back({port.name, values.at(port.name).sizes().vec()});
    return program;
  }

 private:
  Interpreter interpreter_;
};

}  // namespace

std::unique_ptr<Network> MakeOnnxNetwork(Graph graph) {
  const bool scales_bytes = ScalesBytes(graph);
  auto network = std::make_unique<OnnxNetwork>(std::move(graph));
  network->scales_bytes = scales_bytes;
  return network;
}

}  // namespace skidpad::nn
