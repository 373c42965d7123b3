#pragma once

#include "skidpad/nn/chain.h"

namespace skidpad::nn {

// Computes the needed pixels of a layer. A padded convolution takes `grid` with its border in
// place.
void RunLayer(const ChainLayer& layer, const Grid& grid, const float* input, float* output);

}  // namespace skidpad::nn
