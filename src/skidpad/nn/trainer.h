#pragma once

#include <memory>
#include <span>

#include "skidpad/nn/graph.h"

namespace skidpad::nn {

// Fits the floating-point weights of a graph with one input and one output, by AdamW.
class Trainer {
 public:
  // The result depends on `threads`, in its last bits.
  Trainer(Graph graph, int threads);
  ~Trainer();

  // One step on a batch. `targets` has the output's size. Returns the mean squared error before it.
  double Step(std::span<const float> inputs, const Shape& shape, std::span<const float> targets,
              double learning_rate);

  [[nodiscard]] Graph Result() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace skidpad::nn
