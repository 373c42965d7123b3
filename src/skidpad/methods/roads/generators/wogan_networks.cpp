#include "skidpad/methods/roads/generators/wogan_networks.h"

#include <ATen/TensorOperators.h>
#include <ATen/core/grad_mode.h>
#include <ATen/ops/cat.h>

#include "skidpad/learn/layers.h"

namespace skidpad::wogan {
namespace {

using namespace learn;

constexpr std::int64_t kNoise = 10;

AdamOptions AtRate(double rate) { return {.rate = rate, .beta1 = 0, .beta2 = 0.9}; }

at::Tensor Rows(const Matrix& tests) { return TensorOf(tests.values, {-1, kGenes}); }

}  // namespace

struct Generator {
  at::Tensor operator()(std::int64_t count, bool training, Rng& rng) const {
    at::Tensor value = UniformTensor({count, kNoise}, {-1, 1}, rng);
    for (std::size_t i = 0; i < norms.size(); ++i) {
      value = norms[i](dense.layers[i].Dense(value), training);
      value = i + 1 < norms.size() ? value.relu() : value.tanh();
    }
    return value;
  }

  [[nodiscard]] Tensors Parameters() const {
    Tensors parameters = dense.Parameters();
    for (const BatchNorm& norm : norms) norm.AddParametersTo(parameters);
    return parameters;
  }

  Mlp dense;
  std::array<BatchNorm, 3> norms{BatchNorm(128), BatchNorm(128), BatchNorm(kGenes)};
};

struct Networks::State {
  explicit State(Rng& rng)
      : generator{Mlp({kNoise, 128, 128, kGenes}, Activation::kRelu, rng)},
        critic({kGenes, 128, 128, 1}, Activation::kLeakyRelu, rng),
        analyser({kGenes, 32, 32, 1}, Activation::kRelu, rng) {}

  Generator generator;
  Mlp critic;
  Mlp analyser;
  Adam generator_adam{generator.Parameters(), AtRate(1e-4)};
  Adam critic_adam{critic.Parameters(), AtRate(1e-4)};
  // The decay is the gradient of 0.01 times the sum of squared parameters.
  Adam analyser_adam{analyser.Parameters(), {.rate = 1e-3, .beta1 = 0, .beta2 = 0.9, .l2 = 0.02}};
};

Networks::Networks(Rng& rng) : state_(std::make_unique<State>(rng)) {}

Networks::~Networks() = default;

void Networks::TrainGan(const Matrix& tests, Rng& rng) {
  nn::UseOneTorchThread();
  const at::Tensor real = Rows(tests);
  const std::int64_t count = real.size(0);
  for (int step = 0; step < 5; ++step) {
    const at::Tensor fake = [&] {
      const at::NoGradGuard no_gradients;
      return state_->generator(count, true, rng);
    }();
    const at::Tensor between =
        real.lerp(fake, UniformTensor({count, 1}, {0, 1}, rng)).requires_grad_();
    const at::Tensor slope = GradientsOf(state_->critic(between), {between}, true)[0];
    const at::Tensor penalty = ((slope.square().sum(1) + 1e-6).sqrt() - 1).square().mean();
    const Tensors scores = state_->critic(at::cat({fake, real})).chunk(2);
    state_->critic_adam.Minimise((scores[0] - scores[1]).mean() + 10 * penalty);
  }
  state_->generator_adam.Minimise(-state_->critic(state_->generator(count, true, rng)).mean());
}

void Networks::TrainAnalyser(const Matrix& tests, std::span<const float> fitness, int steps) {
  nn::UseOneTorchThread();
  const auto stretched = [](const at::Tensor& value) { return (0.98 * value + 0.01).logit(); };
  // Far more than the paper's budgets hold. On all of them, time would grow with the square.
  constexpr std::int64_t kNewestTests = 1000;
  const at::Tensor inputs = Rows(tests).slice(0, -kNewestTests);
  const at::Tensor wanted = stretched(TensorOf(fitness, {-1, 1}).slice(0, -kNewestTests));
  for (int step = 0; step < steps; ++step) {
    state_->analyser_adam.Minimise(
        (stretched(state_->analyser(inputs).sigmoid()) - wanted).square().mean());
  }
}

Matrix Networks::Generate(int count, Rng& rng) const {
  nn::UseOneTorchThread();
  const at::NoGradGuard no_gradients;
  return {kGenes, FloatsOf(state_->generator(count, false, rng))};
}

std::vector<float> Networks::Predict(const Matrix& tests) const {
  nn::UseOneTorchThread();
  const at::NoGradGuard no_gradients;
  return FloatsOf(state_->analyser(Rows(tests)).sigmoid());
}

}  // namespace skidpad::wogan
