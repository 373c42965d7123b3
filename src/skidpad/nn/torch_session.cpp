#include "skidpad/nn/torch_session.h"

#include <ATen/Parallel.h>
#include <ATen/ops/empty.h>
#include <ATen/ops/zeros.h>
#include <c10/core/GradMode.h>

#include <torch/csrc/autograd/autograd.h>

#include <algorithm>
#include <array>

#include <ATen/functorch/BatchedTensorImpl.h>
#include <ATen/functorch/DynamicLayer.h>
#include <ATen/functorch/PlumbingHelper.h>
#include <ATen/ops/stack.h>
#include "skidpad/base/text.h"
#include "skidpad/nn/reversible_session.h"

namespace skidpad::nn {
namespace {

constexpr std::array<std::pair<ElementType, at::ScalarType>, 10> kTypes{
    {{ElementType::kFloat, at::kFloat},
     {ElementType::kUint8, at::kByte},
     {ElementType::kInt8, at::kChar},
     {ElementType::kInt16, at::kShort},
     {ElementType::kInt32, at::kInt},
     {ElementType::kInt64, at::kLong},
     {ElementType::kBool, at::kBool},
     {ElementType::kHalf, at::kHalf},
     {ElementType::kDouble, at::kDouble},
     {ElementType::kBfloat16, at::kBFloat16}}};

std::span<float> FloatsOf(const at::Tensor& tensor) {
  return {tensor.data_ptr<float>(), static_cast<std::size_t>(tensor.numel())};
}

class TorchSession final : public ReversibleSession {
 public:
  TorchSession(std::vector<Port> ports, std::function<Tensors(const Tensors&)> forward)
      : ports_(std::move(ports)), forward_(std::move(forward)) {
    for (const Port& port : ports_) inputs_.push_back(at::zeros(port.shape, at::kFloat));
  }

  std::span<float> Input(std::size_t index) override { return FloatsOf(inputs_.at(index)); }

  void Run() override {
    UseOneTorchThread();
    const c10::NoGradGuard no_gradients;
    outputs_ = forward_(TypedInputs());
    for (at::Tensor& output : outputs_) output = output.to(at::kCPU, at::kFloat).contiguous();
  }

  [[nodiscard]] std::span<const float> Output(std::size_t index) const override {
    return FloatsOf(outputs_.at(index));
  }

  std::span<const float> Backward(std::size_t input, std::size_t output,
                                  std::span<const float> output_gradient,
                                  const InputRegion& /*region*/) override {
    const at::Tensor weights = at::empty({std::ssize(output_gradient)}, at::kFloat);
    std::ranges::copy(output_gradient, FloatsOf(weights).begin());
    UseOneTorchThread();
    const c10::AutoGradMode gradients(true);
    Tensors typed = TypedInputs();
    const at::Tensor leaf = inputs_.at(input).clone().requires_grad_();
    // A graph that takes bytes casts them to floats first, and does that to floats just as well.
    typed[input] = typed[input].is_floating_point()
                       ? leaf.to(typed[input].scalar_type(), false, /*copy=*/true)
                       : leaf.clone();
    const at::Tensor value =
        forward_(typed).at(output).flatten().to(at::kCPU, at::kFloat).dot(weights);
    gradient_ = value.requires_grad() ? torch::autograd::grad({value}, {leaf}, {}, false, false,
                                                              /*allow_unused=*/true)[0]
                                      : at::Tensor();
    gradient_ = gradient_.defined() ? gradient_.contiguous() : at::zeros(leaf.sizes(), at::kFloat);
    return FloatsOf(gradient_);
  }

  void SetOutputs(Tensors outputs) { outputs_ = std::move(outputs); }

  [[nodiscard]] Tensors TypedInputs() const {
    Tensors typed;
    for (std::size_t i = 0; i < inputs_.size(); ++i) {
      // A copy, because a model may change its input in place or return it.
      const at::ScalarType type = TorchType(ports_[i].type);
      typed.push_back(at::isFloatingType(type) ? inputs_[i].to(type, false, /*copy=*/true)
                                               : inputs_[i].round().to(type));
    }
    return typed;
  }

 private:
  std::vector<Port> ports_;
  std::function<Tensors(const Tensors&)> forward_;
  Tensors inputs_;
  Tensors outputs_;
  at::Tensor gradient_;
};

// While it lives, torch maps each operation over a hidden axis, as torch.vmap does.
class MappedScope {
 public:
  explicit MappedScope(std::int64_t size)
      : level(at::functorch::initAndPushDynamicLayer(at::functorch::TransformType::Vmap, size,
                                                     at::functorch::RandomnessType::Error)) {}
  MappedScope(const MappedScope&) = delete;
  MappedScope& operator=(const MappedScope&) = delete;
  ~MappedScope() { at::functorch::popDynamicLayerAndDeleteMetadata(); }

  const std::int64_t level;
};

}  // namespace

void RunAsBatch(std::span<Session* const> sessions,
                const std::function<Tensors(const Tensors&)>& forward) {
  UseOneTorchThread();
  const c10::NoGradGuard no_gradients;
  std::vector<Tensors> by_input;
  for (Session* session : sessions) {
    const Tensors typed = dynamic_cast<TorchSession&>(*session).TypedInputs();
    by_input.resize(typed.size());
    for (std::size_t i = 0; i < typed.size(); ++i) by_input[i].push_back(typed[i]);
  }
  Tensors inputs;
  for (const Tensors& parts : by_input) inputs.push_back(at::stack(parts));
  std::vector<std::tuple<at::Tensor, std::optional<std::int64_t>>> results;
  {
    const MappedScope scope(std::ssize(sessions));
    for (at::Tensor& input : inputs) input = at::functorch::addBatchDim(input, 0, scope.level);
    for (const at::Tensor& output : forward(inputs))
      results.push_back(at::functorch::unwrapTensorAtLevel(output, scope.level));
  }
  for (auto& [values, axis] : results) values = values.to(at::kCPU, at::kFloat);
  for (std::int64_t i = 0; i < std::ssize(sessions); ++i) {
    Tensors own;
    for (const auto& [values, axis] : results)
      own.push_back((axis ? values.select(*axis, i) : values).contiguous());
    dynamic_cast<TorchSession&>(*sessions[i]).SetOutputs(std::move(own));
  }
}

at::ScalarType TorchType(ElementType type) {
  return std::ranges::find(kTypes, type, &decltype(kTypes)::value_type::first)->second;
}

at::Tensor ToTensor(const TensorData& data) {
  at::Tensor tensor = at::empty(data.shape, TorchType(data.type));
  std::ranges::copy(data.bytes, static_cast<char*>(tensor.data_ptr()));
  return tensor;
}

TensorData FromTensor(const at::Tensor& tensor) {
  const at::Tensor plain = tensor.detach().cpu().contiguous();
  const auto* type =
      std::ranges::find(kTypes, plain.scalar_type(), &decltype(kTypes)::value_type::second);
  if (type == kTypes.end())
    throw Unsupported("tensors of {} are not supported", c10::toString(plain.scalar_type()));
  return {type->first,
          plain.sizes().vec(),
          {static_cast<const char*>(plain.const_data_ptr()), plain.nbytes()}};
}

void UseOneTorchThread() {
  // OpenMP and MKL keep this setting for each thread.
  thread_local bool done = false;
  if (!std::exchange(done, true) || at::get_num_threads() != 1) at::set_num_threads(1);
}

std::string Gist(const std::exception& error) {
  const auto* torch_error = dynamic_cast<const c10::Error*>(&error);
  std::string_view text =
      Trim(torch_error != nullptr ? torch_error->what_without_backtrace() : error.what());
  // TorchScript puts the cause under a traceback.
  if (text.find("Traceback of TorchScript") != std::string_view::npos)
    text.remove_prefix(text.rfind('\n') + 1);
  return std::string(text.substr(0, std::min<std::size_t>(text.find('\n'), 400)));
}

Tensors ZerosFor(const std::vector<Port>& ports) {
  Tensors zeros;
  for (const Port& port : ports) {
    ElementCount(port.shape);
    zeros.push_back(at::zeros(port.shape, TorchType(port.type)));
  }
  return zeros;
}

std::unique_ptr<Session> MakeTorchSession(const std::vector<Port>& inputs,
                                          std::function<Tensors(const Tensors&)> forward) {
  return std::make_unique<TorchSession>(inputs, std::move(forward));
}

}  // namespace skidpad::nn
