#pragma once

#include "skidpad/nn/graph.h"

namespace skidpad::nn {

// A graph for inputs of fixed shapes, with all that does not depend on them worked out. Every other
// value is a tensor of floats. Convolutions and pools state their kernel's shape and pads.
struct FoldedGraph {
  Graph graph;
  std::map<std::string, Shape> shapes;                  // Of the values that depend on the inputs.
  std::vector<std::vector<float>> outputs_for_pattern;  // With FillWithPattern in every input.
};

}  // namespace skidpad::nn
