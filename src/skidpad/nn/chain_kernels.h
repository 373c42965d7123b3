#pragma once

#include "skidpad/nn/chain.h"

namespace skidpad::nn {

// Some output pixels of a layer, and its input. A padded convolution has its border in place.
struct LayerPart {
  const ChainLayer& layer;
  PixelWindow pixels;
  Grid grid;
  const float* input;
};

void RunLayer(const LayerPart& part, float* output);

// Adds to `input_gradient`, which is laid out like the input, what those pixels pass back.
void BackLayer(const LayerPart& part, const float* output, const float* output_gradient,
               float* input_gradient);

}  // namespace skidpad::nn
