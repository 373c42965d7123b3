#pragma once

// The deterministic policy inside the weights of Stable-Baselines3 or sb3-contrib. Errors are
// InputErrors without the file's name.

#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "skidpad/nn/network.h"

namespace skidpad {

// What VecNormalize does to one value of the input.
struct InputScaling {
  double mean = 0;
  double deviation = 1;
  double limit = HUGE_VAL;
};

struct ObservationPart {
  std::string key;  // Empty for a flat observation.
  std::size_t size = 0;
};

struct Policy {
  std::unique_ptr<nn::Network> network;
  // What is still to be done to the network's output.
  float clip = HUGE_VALF;
  bool squashes = false;
  // What an archive says about the input.
  std::vector<ObservationPart> parts;
  bool sorts_keys = false;  // As Gymnasium does when it flattens an observation.
  std::vector<InputScaling> scaling;
  std::optional<int> time_feature_steps;

  [[nodiscard]] float Action(float output) const;
};

// Those of `policy_kwargs` that change the action. Each is the algorithm's usual one if left out.
struct PolicyOptions {
  std::string activation;  // An ONNX operator.
  std::optional<bool> squash_output;
  double clip_mean = 2;
  double batch_norm_eps = 0.001;
};

Policy PolicyFromTensors(const std::map<std::string, nn::TensorData>& tensors,
                         const PolicyOptions& options = {});

// From a saved model's .zip, or the policy.pth inside it. No pickled code is run. VecNormalize's
// statistics are looked for beside `path`.
Policy PolicyFromArchive(std::string_view bytes, const std::filesystem::path& path = {});

}  // namespace skidpad
