#pragma once

// The policy that builds roads for RIGAA's first generation, piece by piece.

#include <filesystem>
#include <functional>

#include "skidpad/methods/roads/generators/rigaa_road.h"
#include "skidpad/nn/network.h"

namespace skidpad::rigaa {

class Policy {
 public:
  explicit Policy(const std::filesystem::path& path);

  // Two random pieces, extended to 28 or to the edge of the map.
  Pieces Build(double map_size_m, Rng& rng);

 private:
  std::unique_ptr<nn::Network> network_;
  std::unique_ptr<nn::Program> program_;
  std::unique_ptr<nn::Session> session_;
};

// By PPO, on the competition's map.
nn::Graph TrainPolicy(
    int steps, std::uint64_t seed,
    const std::function<void(double share_done, double mean_return)>& on_progress);

}  // namespace skidpad::rigaa
