#pragma once

// Each output is summed in a fixed order, so the vector width does not change the result on any
// processor that has fused multiply-add.

#include <functional>

#include "skidpad/nn/fused/filter.h"

namespace skidpad::nn::fused {

// Gets pixels `first` to `end` of one block, in whole rows, as soon as they are summed, while they
// are in the cache.
using Finisher = std::function<void(int block, int first, int end)>;

// Both compute `output`'s window. Outside its own window the input counts as zero.
void Convolve(const PackedFilter& filter, const Planes& input, const Planes& output,
              const Finisher& finish);
// Adds to it, without biases.
void AddConvolved(const PackedFilter& filter, const Planes& input, const Planes& output);

}  // namespace skidpad::nn::fused
