#pragma once

#include <memory>
#include <span>

#include "skidpad/nn/graph.h"

namespace skidpad::nn {

// One input of a graph, for each example of a batch in turn.
struct Examples {
  Shape shape;  // Of one run. An example with fewer values is repeated to fill it.
  std::vector<float> values;
};

struct TrainerOptions {
  int threads = 1;  // Up to four are used, and the result is the same on any number.
  // The value that is fitted, after multiplying it by `gain`.
  std::size_t output = 0;
  std::size_t element = 0;
  double gain = 1;
  // Pairs of an input and the output that feeds it. Each example gets the state that an unrelated
  // one left, so the fitted value is right whatever state a drive builds up.
  std::vector<std::pair<std::size_t, std::size_t>> carried;
};

// Fits a graph's weights by AdamW. Constants such as an input's scale or a normalisation's
// statistics stay as they are.
class Trainer {
 public:
  Trainer(Graph graph, TrainerOptions options);
  ~Trainer();

  // One step on a batch with a target for each example. Returns the mean squared error before it.
  double Step(std::span<const Examples> inputs, std::span<const float> targets,
              double learning_rate);

  [[nodiscard]] Graph Result() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace skidpad::nn
