#pragma once

// Truncated quantile critics (Kuznetsov et al.) with hindsight replay (Andrychowicz et al.).

#include "skidpad/learn/ppo.h"

namespace skidpad::learn {

// A task whose goal is a state, so that any state reached can stand in for the goal.
class GoalEnvironment {
 public:
  using State = std::vector<double>;
  using StateView = std::span<const double>;

  virtual ~GoalEnvironment() = default;
  virtual void Reset(Rng& rng) = 0;
  // Each action is within -1 to 1.
  virtual Environment::Feedback Step(std::span<const float> action) = 0;
  [[nodiscard]] virtual State Current() const = 0;
  [[nodiscard]] virtual State Goal() const = 0;
  // For arriving at `state`, had the goal been `goal`.
  [[nodiscard]] virtual double Reward(StateView state, StateView goal) const = 0;
  virtual void Encode(StateView state, StateView goal, std::span<float> observation) const = 0;
};

// The defaults are those of Indago's parking agent.
struct TqcOptions {
  int observation_size = 0;
  int actions = 0;
  std::vector<std::int64_t> hidden{256, 256};
  int steps = 200'000;  // Each but the first `random_steps` is followed by one update.
  int random_steps = 100;
  int batch = 1024;
  int critics = 2;
  int quantiles = 25;
  int dropped_quantiles = 4;  // The highest, of all critics together.
  double relabelled_share = 0.8;
  double rate = 1e-3;
  bool rate_falls = false;  // Linearly to zero.
  double discount = 0.95;
  double target_share = 0.05;  // How far each update moves the target critics.
  std::size_t memory = 1'000'000;
  std::uint64_t seed = 1;
};

// The deterministic policy, from "observation" to "action".
nn::Graph TrainTqc(GoalEnvironment& environment, const TqcOptions& options);

// The slope of the quantile Huber loss at each of one critic's quantiles, averaged over `targets`.
void QuantileLossSlopes(std::span<const float> quantiles, std::span<const float> targets,
                        std::span<float> slopes);

}  // namespace skidpad::learn
