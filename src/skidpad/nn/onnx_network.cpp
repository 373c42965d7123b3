// Chooses what runs an ONNX model: kernels of our own, or ONNX Runtime with libtorch for its
// gradients.
#include <algorithm>
#include <cmath>
#include <functional>
#include <mutex>

#include "skidpad/nn/device.h"
#include "skidpad/nn/fused/compiler.h"
#include "skidpad/nn/onnx_file.h"
#include "skidpad/nn/onnx_runtime.h"
#include "skidpad/nn/reversible_session.h"
#include "skidpad/nn/steadiness.h"
#include "skidpad/nn/torch_graph.h"

namespace skidpad::nn {
namespace {

// Made on first use, by whichever thread comes first.
template <class Value>
class Lazy {
 public:
  template <class Make>
  const Value* Get(const Make& make) const {
    const std::scoped_lock lock(mutex_);
    if (!value_) value_ = make();
    return value_->get();
  }

 private:
  mutable std::mutex mutex_;
  mutable std::optional<std::unique_ptr<const Value>> value_;
};

bool HasNoBranch(const FoldedGraph& folded) {
  std::size_t reads = 0;
  for (const Node& node : folded.graph.nodes) {
    for (const std::string& name : node.inputs) reads += folded.shapes.count(name);
  }
  return reads == folded.graph.nodes.size();
}

class RuntimeProgram final : public Program {
 public:
  using MakeTwin = std::function<std::unique_ptr<Program>()>;

  RuntimeProgram(const RuntimeModel& model, std::vector<Port> inputs, MakeTwin make_twin)
      : model_(model), inputs_(std::move(inputs)), make_twin_(std::move(make_twin)) {
    const std::unique_ptr<ForwardPass> pass = NewPass();
    pass->Run();
    outputs = pass->Outputs();
  }

  [[nodiscard]] std::unique_ptr<Session> NewSession() const override;
  [[nodiscard]] std::unique_ptr<ForwardPass> NewPass() const { return model_.NewPass(inputs_); }
  [[nodiscard]] std::size_t input_count() const { return inputs_.size(); }

  // The same in libtorch. Null if that lacks an operator, or computes something else.
  [[nodiscard]] const Program* Twin() const {
    return twin_.Get([&]() -> std::unique_ptr<Program> {
      try {
        std::unique_ptr<Program> twin = make_twin_();
        return OutputsNear(*twin, inputs_.size(), OutputsForPattern(*this, inputs_.size()))
                   ? std::move(twin)
                   : nullptr;
      } catch (const InputError&) {
        return nullptr;
      }
    });
  }

 private:
  const RuntimeModel& model_;
  std::vector<Port> inputs_;
  MakeTwin make_twin_;
  Lazy<Program> twin_;
};

class RuntimeSession final : public ReversibleSession {
 public:
  explicit RuntimeSession(const RuntimeProgram& program)
      : program_(program), pass_(program.NewPass()) {}

  std::span<float> Input(std::size_t index) override { return pass_->Input(index); }
  void Run() override { pass_->Run(); }
  [[nodiscard]] std::span<const float> Output(std::size_t index) const override {
    return pass_->Output(index);
  }

  std::span<const float> Backward(std::size_t input, std::size_t output,
                                  std::span<const float> output_gradient,
                                  const InputRegion& region) override {
    if (!FeedTwin()) return {};
    return dynamic_cast<ReversibleSession&>(*twin_).Backward(input, output, output_gradient,
                                                             region);
  }

 private:
  // A session of libtorch's goes forward by itself for a gradient, so it needs only the inputs.
  bool FeedTwin() {
    if (!twin_ && program_.Twin() != nullptr) twin_ = program_.Twin()->NewSession();
    for (std::size_t i = 0; twin_ && i < program_.input_count(); ++i)
      std::ranges::copy(pass_->Input(i), twin_->Input(i).begin());
    return twin_ != nullptr;
  }

  const RuntimeProgram& program_;
  std::unique_ptr<ForwardPass> pass_;
  std::unique_ptr<Session> twin_;
};

std::unique_ptr<Session> RuntimeProgram::NewSession() const {
  return std::make_unique<RuntimeSession>(*this);
}

class OnnxNetwork final : public Network {
 public:
  explicit OnnxNetwork(OnnxModel model) : model_(std::move(model)) {
    inputs = model_.inputs;
    files = model_.files;
    knows_shapes = true;
    scales_bytes = model_.scales_bytes;
    // Now, so that an unknown operator is not blamed on a card.
    if (device_ != "cpu") {
      Torch();
    } else if (!torch_has_operators_) {
      if (std::ranges::none_of(inputs, HasFreeSize)) CheckTensorSizes(model_, ShapesOf(inputs));
      Runtime();
    }
  }

  [[nodiscard]] const OnnxModel* onnx() const override { return &model_; }

  [[nodiscard]] std::unique_ptr<Program> Compile(const std::vector<Shape>& input_shapes,
                                                 Kernels kernels) const override {
    const std::vector<Port> shaped = WithShapes(inputs, input_shapes);
    if (kernels == Kernels::kTorch || device_ != "cpu") return Torch()->Compile(shaped);
    if (kernels != Kernels::kRuntime) {
      if (std::unique_ptr<Program> fused = Fused(shaped, kernels)) return fused;
    }
    CheckTensorSizes(model_, input_shapes);
    std::unique_ptr<Program> program;
    try {
      program = std::make_unique<RuntimeProgram>(
          *Runtime(), shaped, [this, shaped] { return Torch()->Compile(shaped); });
    } catch (const InputError& refusal) {
      // ONNX Runtime lacks the newest opsets, and some layers in 64-bit floats.
      try {
        return Torch()->Compile(shaped);
      } catch (const InputError&) {
        throw InputError("{}", refusal.what());
      }
    }
    CheckNoRandomOperator(*program);
    return program;
  }

 private:
  static bool HasFreeSize(const Port& port) {
    return std::ranges::count(port.shape, kFreeSize) > 0;
  }

  static std::vector<Shape> ShapesOf(const std::vector<Port>& ports) {
    std::vector<Shape> shapes(ports.size());
    std::ranges::transform(ports, shapes.begin(), &Port::shape);
    return shapes;
  }

  // NOLINTNEXTLINE(modernize-use-nodiscard): also called for its refusal
  const RuntimeModel* Runtime() const {
    return runtime_.Get([&] { return std::make_unique<RuntimeModel>(model_); });
  }

  // NOLINTNEXTLINE(modernize-use-nodiscard): also called for its refusal
  const TorchGraph* Torch() const {
    const DeviceScope scope(device_);
    return torch_.Get([&] { return std::make_unique<TorchGraph>(GraphOf(model_)); });
  }

  [[nodiscard]] std::unique_ptr<Program> Fused(const std::vector<Port>& shaped,
                                               Kernels kernels) const {
    if (!torch_has_operators_) return nullptr;
    try {
      const DeviceScope scope(device_);
      std::optional<TorchGraph> graph(GraphOf(model_));
      std::optional<FoldedGraph> folded = graph->Fold(shaped);
      if (!folded) return nullptr;
      if (kernels == Kernels::kFastest && HasNoBranch(*folded)) {
        if (std::unique_ptr<Program> chain = graph->CompileAsChain(shaped)) return chain;
      }
      graph.reset();
      const std::vector<std::vector<float>> expected = std::move(folded->outputs_for_pattern);
      std::unique_ptr<Program> program = fused::Compile(std::move(*folded));
      return program && OutputsNear(*program, inputs.size(), expected) ? std::move(program)
                                                                       : nullptr;
    } catch (const TooLarge&) {
      throw;
    } catch (const InputError&) {
      return nullptr;
    }
  }

  void CheckNoRandomOperator(const Program& program) const {
    for (const char* name : {"Bernoulli", "Dropout", "Multinomial", "RandomNormal",
                             "RandomNormalLike", "RandomUniform", "RandomUniformLike"}) {
      if (model_.operators.contains(name) && !IsSteady(program, inputs.size()))
        throw RandomModel(fmt::format("its operator {}", name));
    }
  }

  OnnxModel model_;
  std::string device_ = CurrentDevice();
  bool torch_has_operators_ = std::ranges::includes(SupportedOperators(), model_.operators);
  Lazy<RuntimeModel> runtime_;
  Lazy<TorchGraph> torch_;
};

}  // namespace

std::unique_ptr<Network> MakeOnnxNetwork(OnnxModel model) {
  return std::make_unique<OnnxNetwork>(std::move(model));
}

std::unique_ptr<Network> MakeOnnxNetwork(const Graph& graph) {
  return MakeOnnxNetwork(ToOnnxModel(graph));
}

}  // namespace skidpad::nn
