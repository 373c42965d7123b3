#pragma once

#include "skidpad/nn/network.h"
#include "skidpad/nn/onnx_model.h"

namespace skidpad::nn {

// One pass after another through a model, on the calling thread. As Session, without gradients.
class ForwardPass {
 public:
  virtual ~ForwardPass() = default;

  virtual std::span<float> Input(std::size_t index) = 0;
  virtual void Run() = 0;
  [[nodiscard]] virtual std::span<const float> Output(std::size_t index) const = 0;
  // After a run. Those that hold no numbers are left out.
  [[nodiscard]] virtual std::vector<Port> Outputs() const = 0;
};

// A model in ONNX Runtime. All its passes, on any thread, share one copy of the weights.
class RuntimeModel {
 public:
  // Throws an InputError with the runtime's reason, which names the operator.
  explicit RuntimeModel(const OnnxModel& model);
  ~RuntimeModel();

  [[nodiscard]] std::unique_ptr<ForwardPass> NewPass(const std::vector<Port>& inputs) const;

  struct Loaded;

 private:
  std::unique_ptr<Loaded> loaded_;
};

}  // namespace skidpad::nn
