#include "skidpad/nn/trainer.h"

#include <ATen/Parallel.h>
#include <malloc.h>
#include <torch/nn/utils/clip_grad.h>
#include <torch/optim/adamw.h>

#include <set>

#include <torch/csrc/autograd/autograd.h>
#include <numeric>
#include "skidpad/base/parallel.h"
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

// Some of a batch's examples.
struct Part {
  std::int64_t first, size;
};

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

  [[nodiscard]] at::Tensor Together(std::span<const Examples> inputs, std::int64_t count,
                                    Part part) const {
    Tensors fed;
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      Shape shape = inputs[i].shape;
      shape.at(0) = part.size;
      fed.push_back(Typed(
          i, RowsOf(inputs[i].values, count).narrow(0, part.first, part.size).reshape(shape)));
    }
    return interpreter.Run(fed)[options.output].reshape({part.size, -1}).select(1, options.element);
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
      return at::allclose(Together(inputs, count, {0, count})[-1], Alone(inputs, count, count - 1),
                          1e-3, 1e-4);
    } catch (const std::exception&) {
      return false;
    }
  }

  // Of a part's share in the batch's loss. Adds its squared errors to `squares`.
  Tensors GradientsOf(std::span<const Examples> inputs, std::span<const float> targets, Part part,
                      double& squares) {
    UseOneTorchThread();
    const std::int64_t count = std::ssize(targets);
    Tensors values;
    for (std::int64_t i = 0; i < part.size && takes_batches == false; ++i)
      values.push_back(Alone(inputs, count, part.first + i));
    const at::Tensor output =
        (values.empty() ? Together(inputs, count, part) : at::stack(values)).to(at::kFloat) *
        options.gain;
    if (!output.requires_grad())
      throw InputError("the model's output does not depend smoothly on any weight");
    const at::Tensor wanted =
        RowsOf(targets, 1)[0].narrow(0, part.first, part.size).to(output.device());
    squares += at::mse_loss(output.detach(), wanted, at::Reduction::Sum).item<double>();
    // Some frames cannot show the right answer. A squared loss would let them drown the rest.
    const at::Tensor loss = at::smooth_l1_loss(output, wanted, at::Reduction::Sum, /*beta=*/0.03);
    return torch::autograd::grad({loss / count}, weights, {}, false, false, /*allow_unused=*/true);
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

Trainer::~Trainer() = default;

double Trainer::Step(std::span<const Examples> inputs, std::span<const float> targets,
                     double learning_rate) {
  UseOneTorchThread();
  const std::int64_t count = std::ssize(targets);
  if (!state_->takes_batches) state_->takes_batches = state_->TakesBatches(inputs, count);
  // The same parts on any threads, added up in order, give the same weights.
  const bool splits = state_->interpreter.device().is_cpu() && state_->options.carried.empty();
  const std::int64_t parts = splits ? std::min<std::int64_t>(count, 4) : 1;
  std::vector<double> squares(parts);
  state_->optimiser.zero_grad();
  ParallelStream(
      parts, state_->options.threads,
      [&](std::size_t part) {
        const auto start = [&](std::size_t i) {
          return static_cast<std::int64_t>(i) * count / parts;
        };
        return state_->GradientsOf(inputs, targets, {start(part), start(part + 1) - start(part)},
                                   squares[part]);
      },
      [&](std::size_t, const Tensors& gradients) {
        for (std::size_t i = 0; i < gradients.size(); ++i) {
          if (!gradients[i].defined()) continue;
          at::Tensor& total = state_->weights[i].mutable_grad();
          total = total.defined() ? total.add_(gradients[i])
                                  : gradients[i].clone(at::MemoryFormat::Contiguous);
        }
        return true;
      });
  const double squared_error =
      std::accumulate(squares.begin(), squares.end(), 0.0) / static_cast<double>(count);
  if (!std::isfinite(squared_error))
    throw InputError("the model gave NaN or infinity in training. Try a lower --learning-rate");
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
