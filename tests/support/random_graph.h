#pragma once

#include "skidpad/nn/graph.h"

namespace skidpad {

// A convolutional network with branches, of odd sizes, with one input "x" and three values out.
// Over a few dozen seeds it uses every operator of the fused kernels, and some that they lack.
nn::Graph RandomGraph(std::uint64_t seed);

}  // namespace skidpad
