#pragma once

#include <filesystem>
#include <functional>
#include <optional>

#include "skidpad/sim/parking_lot.h"

namespace skidpad::parking {

enum class Algorithm {
  kPpo,
  kTqc,       // Indago's recipe.
  kSmallTqc,  // Narrower, with smaller batches, and on inputs relative to the goal.
};
inline constexpr std::array<std::string_view, 3> kAlgorithmNames{"ppo", "tqc", "small-tqc"};

struct TrainingOptions {
  Algorithm algorithm = Algorithm::kPpo;
  std::filesystem::path out;          // An ONNX file. The log goes beside it.
  std::optional<int> steps;           // By default the algorithm's own.
  std::size_t log_episodes = 10'000;  // A longer log is thinned.
  Collisions collisions = Collisions::kExact;
  std::uint64_t seed = 1;
  std::function<void(double share_done)> on_progress;
};

struct TrainingSummary {
  std::size_t steps = 0;
  std::size_t episodes = 0;
  std::size_t trials = 0;  // Of the finished agent, on fresh random configurations.
  std::size_t successes = 0;
};

TrainingSummary TrainAgent(const TrainingOptions& options);

}  // namespace skidpad::parking
