#include "skidpad/nn/torch_graph.h"

#include <c10/core/GradMode.h>

#include "skidpad/nn/chain_compiler.h"
#include "skidpad/nn/steadiness.h"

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

  void RunTogether(std::span<Session* const> sessions) const override {
    if (!shares_passes) {
      Program::RunTogether(sessions);
      return;
    }
    RunAsBatch(sessions, [this](const Tensors& tensors) { return interpreter_.Run(tensors); });
  }

  // Not on the CPU, where a batch could change a drive's last bits.
  void TrySharingPasses() {
    const std::unique_ptr<Session> idle = NewSession();
    const std::unique_ptr<Session> fed = NewSession();
    for (std::size_t i = 0; i < inputs_.size(); ++i) FillWithPattern(fed->Input(i));
    const std::vector<std::vector<float>> alone = OutputsForPattern(*this, inputs_.size());
    shares_passes = true;
    try {
      RunTogether(std::array{idle.get(), fed.get()});
      for (std::size_t i = 0; i < alone.size(); ++i)
        shares_passes = shares_passes && NearlyEqual(fed->Output(i), alone[i]);
    } catch (const InputError&) {
      shares_passes = false;
    }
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
  if (interpreter_->device() != at::Device(at::kCPU)) program->TrySharingPasses();
  return program;
}

std::unique_ptr<Program> TorchGraph::CompileAsChain(const std::vector<Port>& inputs) const {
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
