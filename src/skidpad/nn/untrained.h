#pragma once

#include "skidpad/nn/network.h"

namespace skidpad::nn {

// For a network that is no ONNX model, and can show its weights.
class ListsWeights {
 public:
  virtual ~ListsWeights() = default;
  [[nodiscard]] virtual std::vector<TensorData> Weights() const = 0;
};

// Whether it has layers large enough to judge, and all of them look like independent random
// numbers. Training leaves a few strong directions in some layer, which random weights lack.
bool LooksUntrained(const Network& network);

}  // namespace skidpad::nn
