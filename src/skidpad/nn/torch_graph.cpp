#include "skidpad/nn/torch_graph.h"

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

std::vector<Port> OutputsOf(const Interpreter& interpreter, const Interpreter::Values& values) {
  std::vector<Port> outputs;
  for (const Port& port : interpreter.graph().outputs)
    outputs.push_back({port.name, values.at(port.name).sizes().vec()});
  return outputs;
}

}  // namespace

TorchGraph::TorchGraph(Graph graph)
    : interpreter_(std::make_unique<Interpreter>(std::move(graph))) {}

TorchGraph::~TorchGraph() = default;

std::unique_ptr<Program> TorchGraph::Compile(const std::vector<Port>& inputs) const {
  UseOneTorchThread();
  const c10::NoGradGuard no_gradients;
  auto program = std::make_unique<InterpretedProgram>(*interpreter_, inputs);
  program->outputs = OutputsOf(*interpreter_, interpreter_->Trace(ZerosFor(inputs)));
  return program;
}

std::unique_ptr<Program> TorchGraph::CompileFused(const std::vector<Port>& inputs) const {
  UseOneTorchThread();
  const c10::NoGradGuard no_gradients;
  const Interpreter::Values values = interpreter_->Trace(ZerosFor(inputs));
  std::optional<Chain> chain = CompileChain(*interpreter_, values);
  if (!chain) return nullptr;
  std::unique_ptr<Program> program = MakeChainProgram(std::move(*chain));
  program->outputs = OutputsOf(*interpreter_, values);
  return program;
}

}  // namespace skidpad::nn
