#pragma once

// The deterministic policy inside Stable-Baselines3's weights, for SAC, TQC, TD3, DDPG, PPO or A2C.

#include <map>
#include <memory>
#include <string>
#include <string_view>

#include "skidpad/nn/network.h"

namespace skidpad {

// What is still to be done to a network's output.
enum class Squash { kNone, kTanh, kClippedTanh };
float Squashed(float output, Squash squash);

struct Policy {
  std::unique_ptr<nn::Network> network;
  Squash squash = Squash::kNone;
};

// `activation` is an ONNX operator, or empty for the algorithm's usual one. Errors are InputErrors
// without the file's name.
Policy PolicyFromTensors(const std::map<std::string, nn::TensorData>& tensors,
                         std::string_view activation = "");

// From a saved model's .zip, or the policy.pth inside it. No pickled code is run.
Policy PolicyFromArchive(std::string_view bytes);

}  // namespace skidpad
