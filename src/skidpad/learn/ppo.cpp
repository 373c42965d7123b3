#include "skidpad/learn/ppo.h"

#include <ATen/TensorOperators.h>
#include <ATen/core/grad_mode.h>
#include <ATen/ops/full.h>
#include <ATen/ops/minimum.h>

#include <numeric>

#include "skidpad/learn/layers.h"

namespace skidpad::learn {
namespace {

std::vector<std::int64_t> Widths(const PpoOptions& options, std::int64_t outputs) {
  std::vector<std::int64_t> widths = options.hidden;
  widths.insert(widths.begin(), options.observation_size);
  widths.push_back(outputs);
  return widths;
}

// Rows are steps, and within a step environments.
struct Experience {
  at::Tensor observations, actions, log_chances, advantages, returns;
};

class PpoLearner {
 public:
  PpoLearner(const std::function<std::unique_ptr<Environment>()>& new_environment,
             const PpoOptions& options)
      : options_(options),
        rng_(options.seed, "ppo"),
        policy_(Widths(options, options.real_actions +
                                    std::reduce(options.choices.begin(), options.choices.end())),
                Activation::kTanh, rng_),
        value_(Widths(options, 1), Activation::kTanh, rng_),
        log_deviation_(
            at::full({options.real_actions}, options.initial_log_deviation).requires_grad_()),
        adam_(Parameters(), {.rate = options.rate, .epsilon = 1e-5, .max_gradient_norm = 0.5}),
        returns_so_far_(options.environments) {
    // Small last weights make the first policy almost uniform.
    policy_.layers.back().weight.detach().mul_(0.02);
    policy_.layers.back().bias.detach().zero_();
    for (int i = 0; i < options.environments; ++i)
      environments_.emplace_back(new_environment())->Reset(rng_);
  }

  nn::Graph Train() {
    for (int round = 0; round < options_.rounds; ++round) {
      if (options_.rate_falls)
        adam_.options.rate = options_.rate * (options_.rounds - round) / options_.rounds;
      finished_returns_.clear();
      const Experience experience = Collect();
      for (int epoch = 0; epoch < options_.epochs; ++epoch) {
        const at::Tensor order = IndexTensor(rng_.Permutation(experience.returns.size(0)));
        for (const at::Tensor& rows : order.split(options_.minibatch)) Learn(experience, rows);
      }
      if (options_.on_round) {
        options_.on_round(round + 1,
                          std::reduce(finished_returns_.begin(), finished_returns_.end()) /
                              std::max(1.0, static_cast<double>(finished_returns_.size())));
      }
    }
    return policy_.ToGraph("observation", "action");
  }

 private:
  [[nodiscard]] Tensors Parameters() const {
    Tensors parameters = policy_.Parameters();
    std::ranges::copy(value_.Parameters(), std::back_inserter(parameters));
    parameters.push_back(log_deviation_);
    return parameters;
  }

  [[nodiscard]] std::vector<float> Observations() const {
    const auto size = static_cast<std::size_t>(options_.observation_size);
    std::vector<float> all(environments_.size() * size);
    for (std::size_t i = 0; i < environments_.size(); ++i)
      environments_[i]->Observe(std::span(all).subspan(i * size, size));
    return all;
  }

  std::vector<float> DrawAction(std::span<const float> output, std::span<const float> deviations) {
    std::vector<float> action(deviations.size());
    for (std::size_t i = 0; i < action.size(); ++i)
      action[i] = output[i] + deviations[i] * static_cast<float>(rng_.Normal());
    for (const int size : options_.choices) {
      action.push_back(static_cast<float>(SampleLogits(output.first(size), rng_)));
      output = output.subspan(size);
    }
    return action;
  }

  // The log chance of each row's action, and the mean entropy, both up to a constant.
  [[nodiscard]] std::pair<at::Tensor, at::Tensor> Judge(const at::Tensor& observations,
                                                        const at::Tensor& actions) const {
    const at::Tensor output = policy_(observations);
    if (options_.choices.empty()) {
      return {(-0.5 * ((actions - output) / log_deviation_.exp()).square() - log_deviation_).sum(1),
              log_deviation_.sum()};
    }
    at::Tensor log_chance = at::full({}, 0.0);
    at::Tensor entropy = log_chance;
    std::int64_t start = 0;
    for (std::int64_t i = 0; i < std::ssize(options_.choices); start += options_.choices[i++]) {
      const at::Tensor logs = output.narrow(1, start, options_.choices[i]).log_softmax(1);
      log_chance = log_chance + logs.gather(1, actions.narrow(1, i, 1).to(at::kLong)).squeeze(1);
      if (options_.entropy_weight > 0) entropy = entropy - (logs.exp() * logs).sum(1).mean();
    }
    return {log_chance, entropy};
  }

  Experience Collect() {
    const at::NoGradGuard no_gradients;
    const std::size_t count = environments_.size();
    const std::vector<float> deviations = FloatsOf(log_deviation_.exp());
    std::vector<float> observations;
    std::vector<float> actions;
    std::vector<Environment::Feedback> feedback;
    for (int step = 0; step < options_.steps_a_round; ++step) {
      const std::vector<float> now = Observations();
      observations.insert(observations.end(), now.begin(), now.end());
      const std::vector<float> outputs =
          FloatsOf(policy_(TensorOf(now, {-1, options_.observation_size})));
      for (std::size_t i = 0; i < count; ++i) {
        const std::vector<float> action =
            DrawAction(std::span(outputs).subspan(i * outputs.size() / count), deviations);
        actions.insert(actions.end(), action.begin(), action.end());
        returns_so_far_[i] += feedback.emplace_back(environments_[i]->Step(action)).reward;
        if (!feedback.back().done) continue;
        finished_returns_.push_back(std::exchange(returns_so_far_[i], 0));
        environments_[i]->Reset(rng_);
      }
    }
    std::ranges::copy(Observations(), std::back_inserter(observations));
    const at::Tensor seen = TensorOf(observations, {-1, options_.observation_size});
    const std::vector<float> values = FloatsOf(value_(seen));
    std::vector<float> advantages(values.size());
    for (std::size_t i = feedback.size(); i-- > 0;) {
      const double future = values[i + count] + options_.gae_lambda * advantages[i + count];
      advantages[i] = static_cast<float>(feedback[i].reward - values[i] +
                                         (feedback[i].done ? 0 : options_.discount * future));
    }
    const std::int64_t rows = std::ssize(feedback);
    Experience experience{.observations = seen.narrow(0, 0, rows),
                          .actions = TensorOf(actions, {rows, -1}),
                          .advantages = TensorOf(advantages, {-1}).narrow(0, 0, rows)};
    experience.log_chances = Judge(experience.observations, experience.actions).first;
    experience.returns = experience.advantages + TensorOf(values, {-1}).narrow(0, 0, rows);
    return experience;
  }

  void Learn(const Experience& experience, const at::Tensor& rows) {
    const auto picked = [&](const at::Tensor& all) { return all.index_select(0, rows); };
    const at::Tensor observations = picked(experience.observations);
    at::Tensor advantages = picked(experience.advantages);
    advantages = (advantages - advantages.mean()) / (advantages.std(/*unbiased=*/false) + 1e-8);
    const auto [log_chances, entropy] = Judge(observations, picked(experience.actions));
    const at::Tensor ratio = (log_chances - picked(experience.log_chances)).exp();
    const at::Tensor gain = at::minimum(
        ratio * advantages, ratio.clamp(1 - options_.clip, 1 + options_.clip) * advantages);
    const at::Tensor error = value_(observations).squeeze(1) - picked(experience.returns);
    adam_.Minimise((0.5 * error.square() - gain).mean() - options_.entropy_weight * entropy);
  }

  const PpoOptions& options_;
  Rng rng_;
  Mlp policy_;
  Mlp value_;
  at::Tensor log_deviation_;
  Adam adam_;
  std::vector<std::unique_ptr<Environment>> environments_;
  std::vector<double> returns_so_far_;
  std::vector<double> finished_returns_;
};

}  // namespace

nn::Graph TrainPpo(const std::function<std::unique_ptr<Environment>()>& new_environment,
                   const PpoOptions& options) {
  nn::UseOneTorchThread();
  return PpoLearner(new_environment, options).Train();
}

std::size_t SampleLogits(std::span<const float> logits, Rng& rng) {
  const float highest = std::ranges::max(logits);
  std::vector<double> weights(logits.size());
  std::ranges::transform(logits, weights.begin(),
                         [&](float logit) { return std::exp(logit - highest); });
  return rng.Weighted(weights);
}

}  // namespace skidpad::learn
