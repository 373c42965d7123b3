#pragma once

#include <optional>

#include "skidpad/nn/fused/activation.h"
#include "skidpad/nn/fused/filter.h"
#include "skidpad/nn/network.h"

namespace skidpad::nn::fused {

struct Layer {
  enum class Kind {
    kFilter,
    kScale,  // By channel, with the filter's weights and biases.
    kMaxPool,
    kMean,      // Of the whole image.
    kMultiply,  // The second input may be a single pixel.
    kJoin,      // Along the channels.
    kRelay,     // To another layout.
    kIsland,    // Nodes that have no kernels here. Its inputs and outputs are flat.
  };

  Kind kind = Kind::kFilter;
  std::vector<std::size_t> inputs, outputs;  // Among the plan's values.
  Filter filter;
  std::optional<std::size_t> shortcut;  // Added before the activation.
  Activation activation;

  std::unique_ptr<Network> island_network;
  std::unique_ptr<Program> island;

  [[nodiscard]] std::vector<std::size_t> Reads() const {
    std::vector<std::size_t> all = inputs;
    if (shortcut) all.push_back(*shortcut);
    return all;
  }
};

// A graph as layers over images, in the order in which they run.
struct Plan {
  std::vector<Layout> values;
  std::vector<Layer> layers;
  std::vector<std::size_t> inputs,
      outputs;  // Flat, and all different. The inputs are the first values.
};

std::unique_ptr<Program> MakeProgram(Plan plan);

}  // namespace skidpad::nn::fused
