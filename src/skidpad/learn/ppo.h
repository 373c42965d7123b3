#pragma once

// Proximal policy optimisation (Schulman et al.), with separate tanh networks for policy and value.

#include <functional>
#include <memory>
#include <span>

#include "skidpad/base/rng.h"
#include "skidpad/nn/graph.h"

namespace skidpad::learn {

class Environment {
 public:
  struct Feedback {
    double reward = 0;
    bool done = false;
  };

  virtual ~Environment() = default;
  virtual void Reset(Rng& rng) = 0;
  virtual void Observe(std::span<float> observation) const = 0;
  // Real numbers, not clipped, or the index of each choice.
  virtual Feedback Step(std::span<const float> action) = 0;
};

struct PpoOptions {
  int observation_size = 0;
  int real_actions = 0;      // Gaussian ones; or else
  std::vector<int> choices;  // how many options each categorical one has.
  std::vector<std::int64_t> hidden{64, 64};
  int environments = 8;
  int steps_a_round = 256;  // In each environment.
  int rounds = 100;
  int epochs = 10;
  int minibatch = 64;
  double rate = 3e-4;
  bool rate_falls = false;  // Linearly to zero.
  double discount = 0.99;
  double gae_lambda = 0.95;
  double clip = 0.2;
  double entropy_weight = 0;
  double initial_log_deviation = 0;
  std::uint64_t seed = 1;
  // After each round, with the mean return of the episodes that ended in it.
  std::function<void(int rounds_done, double mean_return)> on_round;
};

// The policy, from "observation" to "action": the means, or all choices' logits in a row.
nn::Graph TrainPpo(const std::function<std::unique_ptr<Environment>()>& new_environment,
                   const PpoOptions& options);

// An index drawn from the softmax of `logits`.
std::size_t SampleLogits(std::span<const float> logits, Rng& rng);

}  // namespace skidpad::learn
