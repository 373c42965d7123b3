#include "skidpad/nn/trainer.h"

#include <ATen/Parallel.h>
#include <malloc.h>
#include <torch/nn/utils/clip_grad.h>
#include <torch/optim/adamw.h>

#include "skidpad/nn/interpreter.h"

namespace skidpad::nn {
namespace {

Tensors TrainableWeights(const Interpreter& interpreter) {
  Tensors trainable;
  for (const auto& [name, weight] : interpreter.weights()) {
    if (weight.is_floating_point()) trainable.push_back(weight.requires_grad_());
  }
  return trainable;
}

at::Tensor Borrow(std::span<const float> values, at::IntArrayRef shape) {
  return at::from_blob(const_cast<float*>(values.data()), shape);
}

}  // namespace

struct Trainer::State {
  State(Graph graph, int thread_count) : threads(thread_count), interpreter(std::move(graph)) {}

  int threads;
  Interpreter interpreter;
  Tensors weights = TrainableWeights(interpreter);
  torch::optim::AdamW optimiser{weights,
                                torch::optim::AdamWOptions().betas({0.9, 0.99}).weight_decay(0.02)};
};

Trainer::Trainer(Graph graph, int threads)
    : state_(std::make_unique<State>(std::move(graph), threads)) {
  // Otherwise every step maps its large tensors afresh, and faults in each page.
  mallopt(M_MMAP_THRESHOLD, 32 << 20);
  mallopt(M_TRIM_THRESHOLD, 512 << 20);
}

Trainer::~Trainer() = default;

double Trainer::Step(std::span<const float> inputs, const Shape& shape,
                     std::span<const float> targets, double learning_rate) {
  if (at::get_num_threads() != state_->threads) at::set_num_threads(state_->threads);
  const at::Tensor output = state_->interpreter.Run({Borrow(inputs, shape)})[0];
  const at::Tensor wanted =
      Borrow(targets, {std::ssize(targets)}).reshape(output.sizes()).to(output.device());
  state_->optimiser.zero_grad();
  // Some frames cannot show the right answer. A squared loss would let them drown the rest.
  at::smooth_l1_loss(output, wanted, at::Reduction::Mean, /*beta=*/0.03).backward();
  torch::nn::utils::clip_grad_norm_(state_->weights, 1);
  state_->optimiser.param_groups()[0].options().set_lr(learning_rate);
  state_->optimiser.step();
  return at::mse_loss(output.detach(), wanted).item<double>();
}

Graph Trainer::Result() const {
  Graph graph = state_->interpreter.graph();
  for (const auto& [name, weight] : state_->interpreter.weights())
    graph.weights[name] = FromTensor(weight);
  return graph;
}

}  // namespace skidpad::nn
