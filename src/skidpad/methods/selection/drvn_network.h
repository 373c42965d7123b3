#pragma once

#include "skidpad/methods/selection/selector.h"

namespace skidpad::selection {

std::shared_ptr<FeatureCache> MakeFeatureCache();

// A pretrained backbone whose last stage learns, with a pooled dense head, on pictures of roads.
class DrvnNetwork {
 public:
  explicit DrvnNetwork(const SelectorOptions& options);
  ~DrvnNetwork();

  void Train(Roads history);
  [[nodiscard]] std::vector<double> Probabilities(Roads roads) const;

  // Only what has learned. The frozen layers are known by their hash.
  void Save(nn::Safetensors& file) const;
  void Restore(const nn::Safetensors& file);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace skidpad::selection
