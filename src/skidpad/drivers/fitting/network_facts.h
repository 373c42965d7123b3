#pragma once

#include <nlohmann/json.hpp>

#include "skidpad/base/json.h"
#include "skidpad/nn/network.h"

namespace skidpad {

// What a network's file, and one run of it, say about its card.
struct NetworkFacts {
  struct Output {
    nn::Port port;
    std::vector<float> values;  // For a picture of noise.
  };

  Json image;  // The keys of [image] that tell the tensor's form.
  Json feeds;  // A guess at the tables for its other inputs.
  int width = 0, height = 0;
  bool is_grey = false;
  bool takes_bytes = false;
  double seconds_a_frame = 0;  // On an ordinary core, from the network's size and not from a clock.
  std::vector<Output> outputs;  // Without carried states. Empty if it ran on no usual size.
};

// As `seconds_a_frame`, for inputs of these shapes. `program` may be null.
double SecondsAFrame(const nn::Network& network, const std::vector<nn::Shape>& shapes,
                     const nn::Program* program, double pixels);

// `stated` is the user's card, whose input, layout and size are tried first.
NetworkFacts InspectNetwork(const nn::Network& network, const Json& stated);

}  // namespace skidpad
