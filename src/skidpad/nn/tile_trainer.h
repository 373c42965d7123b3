#pragma once

#include <memory>
#include <span>

#include <functional>
#include "skidpad/base/rng.h"
#include "skidpad/nn/graph.h"

namespace skidpad::nn {

// Adam on the mean squared error, for DeepManeuver's kind of network: convolutions whose windows
// tile the image, each with a ReLU and a padded 2×2 pool, and then dense layers. Only one tile
// in four has a gradient, which makes a hundred epochs affordable on one core.
class TileTrainer {
 public:
  // An image is the `width` by `height` pixels at the top left of the graph's input, which must be
  // all that it reads. `dropout` is by dense layer, and applies after its ReLU.
  TileTrainer(Graph graph, int width, int height, std::vector<double> dropout);
  ~TileTrainer();

  // `fill` gives an example's RGB pixels, from 0 to 1 and row by row, and returns its target.
  // Returns the mean squared error before the step.
  double Step(int examples, const std::function<float(int example, std::span<float> image)>& fill,
              double learning_rate, Rng& rng);

  [[nodiscard]] Graph Result() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace skidpad::nn
