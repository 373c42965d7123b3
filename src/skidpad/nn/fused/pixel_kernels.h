#pragma once

// The layers that are no filters. All images are in blocks.

#include <span>

#include "skidpad/nn/fused/plan.h"

namespace skidpad::nn::fused {

// Computes one block of the output, before its shortcut and activation.
void RunBlock(const Layer& layer, std::span<const Planes> inputs, const Planes& output, int block);

// Adds to the window of `of_input`, the gradient for input `index`.
void BackInput(const Layer& layer, std::span<const Planes> inputs, std::size_t index,
               const Planes& of_output, const Planes& of_input);

}  // namespace skidpad::nn::fused
