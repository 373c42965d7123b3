#include "skidpad/nn/trainer.h"

#include <ATen/Parallel.h>
#include <malloc.h>
#include <torch/nn/utils/clip_grad.h>
#include <torch/optim/adamw.h>

#include <set>

#include "skidpad/nn/interpreter.h"
#include "skidpad/nn/torch_session.h"

namespace skidpad::nn {
namespace {

bool IsConstantOf(const Node& node, std::size_t input) {
  static const std::set<std::string> kTakeConstants{"Clip",  "Div",    "Pad", "Pow",
                                                    "Range", "Resize", "Sub"};
  return kTakeConstants.contains(node.op) || (node.op == "BatchNormalization" && input >= 3);
}

Tensors TrainableWeights(const Interpreter& interpreter) {
  std::set<std::string> constants;
  for (const Node& node : interpreter.graph().nodes) {
    for (std::size_t i = 0; i < node.inputs.size(); ++i) {
      if (IsConstantOf(node, i) ||
          (node.op == "Mul" && interpreter.weights().contains(node.inputs[i]) &&
           interpreter.weights().at(node.inputs[i]).numel() <= 3))
        constants.insert(node.inputs[i]);
    }
  }
  Tensors trainable;
  for (const auto& [name, weight] : interpreter.weights()) {
    const bool precise = weight.scalar_type() == at::kFloat || weight.scalar_type() == at::kDouble;
    if (precise && weight.dim() > 0 && !constants.contains(name))
      trainable.push_back(weight.requires_grad_());
  }
  if (trainable.empty())
    throw InputError("the model has no 32-bit weights to train; export it without quantising");
  return trainable;
}

// A row for each example.
at::Tensor RowsOf(std::span<const float> values, std::int64_t count) {
  return at::from_blob(const_cast<float*>(values.data()), {count, std::ssize(values) / count});
}

}  // namespace

struct Trainer::State {
  State(Graph graph, TrainerOptions given)
      : options(std::move(given)), interpreter(std::move(graph)) {}

  [[nodiscard]] at::Tensor Typed(std::size_t input, const at::Tensor& values) const {
    return values.to(TorchType(interpreter.graph().inputs[input].type));
  }

  [[nodiscard]] at::Tensor Together(std::span<const Examples> inputs, std::int64_t count) const {
    Tensors fed;
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      Shape shape = inputs[i].shape;
      shape.at(0) = count;
      fed.push_back(Typed(i, RowsOf(inputs[i].values, count).reshape(shape)));
    }
    return interpreter.Run(fed)[options.output].reshape({count, -1}).select(1, options.element);
  }

  at::Tensor Alone(std::span<const Examples> inputs, std::int64_t count, std::int64_t example) {
    Tensors fed;
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      const at::Tensor row = RowsOf(inputs[i].values, count)[example];
      const auto copies = static_cast<std::int64_t>(ElementCount(inputs[i].shape)) / row.numel();
      fed.push_back(Typed(i, row.repeat({copies}).reshape(inputs[i].shape)));
    }
    for (const auto& [input, state] : states) fed[input] = state.reshape(inputs[input].shape);
    const Tensors outputs = interpreter.Run(fed);
    for (const auto& [input, output] : options.carried) states[input] = outputs[output].detach();
    return outputs[options.output].flatten()[options.element];
  }

  // A graph that was exported for one batch size fails on another, or mixes its examples.
  bool TakesBatches(std::span<const Examples> inputs, std::int64_t count) {
    if (!options.carried.empty()) return false;
    const at::NoGradGuard no_gradients;
    try {
      return at::allclose(Together(inputs, count)[-1], Alone(inputs, count, count - 1), 1e-3, 1e-4);
    } catch (const std::exception&) {
      return false;
    }
  }

  at::Tensor Predict(std::span<const Examples> inputs, std::int64_t count) {
    if (!takes_batches) takes_batches = TakesBatches(inputs, count);
    if (*takes_batches) return Together(inputs, count);
    Tensors values;
    for (std::int64_t i = 0; i < count; ++i) values.push_back(Alone(inputs, count, i));
    return at::stack(values);
  }

  TrainerOptions options;
  Interpreter interpreter;
  Tensors weights = TrainableWeights(interpreter);
  torch::optim::AdamW optimiser{weights,
                                torch::optim::AdamWOptions().betas({0.9, 0.99}).weight_decay(0.02)};
  std::optional<bool> takes_batches;
  std::map<std::size_t, at::Tensor> states;  // By input.
};

Trainer::Trainer(Graph graph, TrainerOptions options)
    : state_(std::make_unique<State>(std::move(graph), std::move(options))) {
  // Otherwise every step maps its large tensors afresh, and faults in each page.
  mallopt(M_MMAP_THRESHOLD, 32 << 20);
  mallopt(M_TRIM_THRESHOLD, 512 << 20);
}

// Drives that follow on this thread count on torch having one.
Trainer::~Trainer() { at::set_num_threads(1); }

double Trainer::Step(std::span<const Examples> inputs, std::span<const float> targets,
                     double learning_rate) {
  const TrainerOptions& options = state_->options;
  if (at::get_num_threads() != options.threads) at::set_num_threads(options.threads);
  const at::Tensor output =
      state_->Predict(inputs, std::ssize(targets)).to(at::kFloat) * options.gain;
  if (!output.requires_grad())
    throw InputError("the model's output does not depend smoothly on any weight");
  const at::Tensor wanted = RowsOf(targets, 1)[0].to(output.device());
  const auto squared_error = at::mse_loss(output.detach(), wanted).item<double>();
  if (!std::isfinite(squared_error))
    throw InputError("the model gave NaN or infinity in training. Try a lower --learning-rate");
  state_->optimiser.zero_grad();
  // Some frames cannot show the right answer. A squared loss would let them drown the rest.
  at::smooth_l1_loss(output, wanted, at::Reduction::Mean, /*beta=*/0.03).backward();
  torch::nn::utils::clip_grad_norm_(state_->weights, 1);
  state_->optimiser.param_groups()[0].options().set_lr(learning_rate);
  state_->optimiser.step();
  return squared_error;
}

Graph Trainer::Result() const {
  Graph graph = state_->interpreter.graph();
  for (const auto& [name, weight] : state_->interpreter.weights())
    graph.weights[name] = FromTensor(weight);
  return graph;
}

}  // namespace skidpad::nn
