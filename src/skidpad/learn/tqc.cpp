#include "skidpad/learn/tqc.h"

#include <ATen/TensorOperators.h>
#include <ATen/core/grad_mode.h>
#include <ATen/ops/cat.h>
#include <ATen/ops/zeros.h>

#include <algorithm>

#include "skidpad/learn/layers.h"

namespace skidpad::learn {
namespace {

using StateView = GoalEnvironment::StateView;

// Past steps, in a few long arrays. A small allocation for each, between the tensors, would scatter
// the heap over gigabytes.
struct Memory {
  struct Step {
    Environment::Feedback feedback;
    std::size_t steps_left = 0;  // In its episode.
  };
  enum Part { kBefore, kAfter, kGoal, kParts };

  [[nodiscard]] StateView State(std::size_t step, Part part) const {
    const std::size_t size = states.size() / steps.size() / kParts;
    return std::span(states).subspan((step * kParts + part) * size, size);
  }

  void EndEpisode() {
    for (; finished < steps.size(); ++finished)
      steps[finished].steps_left = steps.size() - 1 - finished;
  }

  void ForgetOldest(std::size_t count) {
    const auto drop = [&, all = steps.size()](auto& values) {
      values.erase(values.begin(),
                   values.begin() + static_cast<std::ptrdiff_t>(values.size() / all * count));
    };
    drop(states);
    drop(actions);
    drop(steps);
    finished -= count;
  }

  std::vector<Step> steps;
  std::vector<double> states;
  std::vector<float> actions;
  std::size_t finished = 0;  // The steps of whole episodes.
};

struct Batch {
  at::Tensor before, after, actions;
  std::vector<Environment::Feedback> feedback;
};

class TqcLearner {
 public:
  TqcLearner(GoalEnvironment& environment, const TqcOptions& options)
      : environment_(environment),
        options_(options),
        rng_(options.seed, "tqc"),
        actor_(Network(options.observation_size, 2 * options.actions)),
        critics_(Critics()),
        targets_(Critics()),
        log_temperature_(at::zeros({}).requires_grad_()),
        actor_adam_(actor_.Parameters(), {.rate = options.rate}),
        critic_adam_(ParametersOf(critics_), {.rate = options.rate}),
        temperature_adam_({log_temperature_}, {.rate = options.rate}) {
    MoveTargets(1);
  }

  nn::Graph Train() {
    environment_.Reset(rng_);
    for (int step = 0; step < options_.steps; ++step) {
      Explore(step < options_.random_steps);
      if (step < options_.random_steps || memory_.finished == 0) continue;
      if (options_.rate_falls) {
        actor_adam_.options.rate = critic_adam_.options.rate =
            options_.rate * (options_.steps - step) / options_.steps;
      }
      Update(Recall());
    }
    Mlp means = actor_;
    Affine& head = means.layers.back();
    head.weight = head.weight.narrow(0, 0, options_.actions);
    head.bias = head.bias.narrow(0, 0, options_.actions);
    nn::Graph graph = means.ToGraph("observation", "action");
    graph.nodes.back().outputs[0] = "mean";
    graph.nodes.push_back({"Tanh", {"mean"}, {"action"}});
    return graph;
  }

 private:
  Mlp Network(std::int64_t inputs, std::int64_t outputs) {
    std::vector<std::int64_t> widths = options_.hidden;
    widths.insert(widths.begin(), inputs);
    widths.push_back(outputs);
    return {widths, Activation::kRelu, rng_};
  }

  std::vector<Mlp> Critics() {
    std::vector<Mlp> critics;
    critics.reserve(options_.critics);
    for (int i = 0; i < options_.critics; ++i)
      critics.push_back(Network(options_.observation_size + options_.actions, options_.quantiles));
    return critics;
  }

  static Tensors ParametersOf(const std::vector<Mlp>& networks) {
    Tensors parameters;
    for (const Mlp& network : networks)
      std::ranges::copy(network.Parameters(), std::back_inserter(parameters));
    return parameters;
  }

  // A row has every critic's quantiles.
  static at::Tensor Judge(const std::vector<Mlp>& critics, const at::Tensor& observations,
                          const at::Tensor& actions) {
    const at::Tensor input = at::cat({observations, actions}, 1);
    Tensors quantiles;
    for (const Mlp& critic : critics) quantiles.push_back(critic(input));
    return at::cat(quantiles, 1);
  }

  void MoveTargets(double share) {
    const at::NoGradGuard no_gradients;
    const Tensors learnt = ParametersOf(critics_);
    const Tensors targets = ParametersOf(targets_);
    for (std::size_t i = 0; i < learnt.size(); ++i) targets[i].lerp_(learnt[i], share);
  }

  // Actions from the squashed Gaussian, and their log densities.
  std::pair<at::Tensor, at::Tensor> Sample(const at::Tensor& observations) {
    const Tensors halves = actor_(observations).chunk(2, 1);
    const at::Tensor log_deviation = halves[1].clamp(-20, 2);
    const at::Tensor noise = NormalTensor(log_deviation.sizes(), rng_);
    const at::Tensor actions = (halves[0] + noise * log_deviation.exp()).tanh();
    const at::Tensor gaussian = -0.5 * (noise * noise + std::log(2 * kPi)) - log_deviation;
    return {actions, (gaussian - (1 + 1e-6 - actions * actions).log()).sum(1)};
  }

  void Explore(bool at_random) {
    const at::NoGradGuard no_gradients;
    const GoalEnvironment::State before = environment_.Current();
    const GoalEnvironment::State goal = environment_.Goal();
    std::vector<float> observation(options_.observation_size);
    environment_.Encode(before, goal, observation);
    const std::vector<float> action =
        FloatsOf(at_random ? UniformTensor({options_.actions}, {-1, 1}, rng_)
                           : Sample(TensorOf(observation, {1, -1})).first);
    memory_.steps.push_back({environment_.Step(action)});
    std::ranges::copy(action, std::back_inserter(memory_.actions));
    for (const GoalEnvironment::State& state : {before, environment_.Current(), goal})
      std::ranges::copy(state, std::back_inserter(memory_.states));
    if (!memory_.steps.back().feedback.done) return;
    memory_.EndEpisode();
    if (memory_.finished > options_.memory) memory_.ForgetOldest(memory_.finished / 10);
    environment_.Reset(rng_);
  }

  // Most goals are swapped for a state that the episode reached later.
  Batch Recall() {
    const auto size = static_cast<std::size_t>(options_.observation_size);
    std::vector<float> before(options_.batch * size);
    std::vector<float> after(before.size());
    std::vector<float> actions;
    Batch batch;
    for (int row = 0; row < options_.batch; ++row) {
      const std::size_t index = rng_.Index(memory_.finished);
      const Memory::Step& step = memory_.steps[index];
      const bool relabel = step.steps_left > 0 && rng_.Chance(options_.relabelled_share);
      const StateView goal =
          relabel ? memory_.State(index + 1 + rng_.Index(step.steps_left), Memory::kAfter)
                  : memory_.State(index, Memory::kGoal);
      const StateView reached = memory_.State(index, Memory::kAfter);
      environment_.Encode(memory_.State(index, Memory::kBefore), goal,
                          std::span(before).subspan(row * size, size));
      environment_.Encode(reached, goal, std::span(after).subspan(row * size, size));
      std::ranges::copy(
          std::span(memory_.actions).subspan(index * options_.actions, options_.actions),
          std::back_inserter(actions));
      batch.feedback.push_back(step.feedback);
      if (relabel) batch.feedback.back().reward = environment_.Reward(reached, goal);
    }
    batch.before = TensorOf(before, {options_.batch, -1});
    batch.after = TensorOf(after, {options_.batch, -1});
    batch.actions = TensorOf(actions, {options_.batch, -1});
    return batch;
  }

  // The loss has a term for every pair of quantile and target, so its slopes are written by hand.
  void UpdateCritics(const Batch& batch, double temperature) {
    std::vector<float> future;
    {
      const at::NoGradGuard no_gradients;
      const auto [actions, log_densities] = Sample(batch.after);
      future = FloatsOf(Judge(targets_, batch.after, actions) -
                        temperature * log_densities.unsqueeze(1));
    }
    const at::Tensor judged = Judge(critics_, batch.before, batch.actions);
    const std::vector<float> quantiles = FloatsOf(judged);
    std::vector<float> slopes(quantiles.size());
    const auto each = static_cast<std::size_t>(options_.quantiles);
    const std::size_t width = options_.critics * each;
    for (std::size_t row = 0; row < batch.feedback.size(); ++row) {
      std::span kept = std::span(future).subspan(row * width, width);
      for (int i = 0; i < options_.dropped_quantiles; ++i) {
        *std::ranges::max_element(kept) = kept.back();
        kept = kept.first(kept.size() - 1);
      }
      const auto [reward, done] = batch.feedback[row];
      for (float& value : kept)
        value = static_cast<float>(reward + (done ? 0 : options_.discount * value));
      for (std::size_t start = row * width; start < (row + 1) * width; start += each) {
        QuantileLossSlopes(std::span(quantiles).subspan(start, each), kept,
                           std::span(slopes).subspan(start, each));
      }
    }
    critic_adam_.Minimise((judged * TensorOf(slopes, judged.sizes())).mean());
  }

  void Update(const Batch& batch) {
    const double temperature = std::exp(log_temperature_.item<double>());
    const auto [actions, log_densities] = Sample(batch.before);
    // The entropy is steered towards minus the number of actions.
    temperature_adam_.Minimise(log_temperature_ *
                               (options_.actions - log_densities.mean().item<double>()));
    UpdateCritics(batch, temperature);
    actor_adam_.Minimise(temperature * log_densities.mean() -
                         Judge(critics_, batch.before, actions).mean());
    MoveTargets(options_.target_share);
  }

  GoalEnvironment& environment_;
  const TqcOptions& options_;
  Rng rng_;
  Mlp actor_;  // The means, and then the log deviations.
  std::vector<Mlp> critics_;
  std::vector<Mlp> targets_;
  at::Tensor log_temperature_;
  Adam actor_adam_;
  Adam critic_adam_;
  Adam temperature_adam_;
  Memory memory_;
};

}  // namespace

void QuantileLossSlopes(std::span<const float> quantiles, std::span<const float> targets,
                        std::span<float> slopes) {
  const int count = static_cast<int>(quantiles.size());
  const float spacing = 1 / static_cast<float>(count);
  const float* __restrict values = quantiles.data();
  float* __restrict sums = slopes.data();
  std::ranges::fill(slopes, 0);
  for (const float target : targets) {
    for (int i = 0; i < count; ++i) {
      // Clipping to -1..1 and weighing by side, without branches, so that the loop vectorises.
      const float error = values[i] - target;
      const float clipped = (std::abs(error + 1) - std::abs(error - 1)) / 2;
      const float level = (static_cast<float>(i) + 0.5F) * spacing;
      sums[i] += clipped / 2 + (0.5F - level) * std::abs(clipped);
    }
  }
  for (float& slope : slopes) slope /= static_cast<float>(targets.size());
}

nn::Graph TrainTqc(GoalEnvironment& environment, const TqcOptions& options) {
  nn::UseOneTorchThread();
  return TqcLearner(environment, options).Train();
}

}  // namespace skidpad::learn
