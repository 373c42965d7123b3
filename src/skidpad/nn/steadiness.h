#pragma once

#include "skidpad/nn/network.h"

namespace skidpad::nn {

// The model draws random numbers, so none of its cases could be replayed.
class RandomModel : public InputError {
 public:
  explicit RandomModel(std::string_view cause)
      : InputError(
            "the model gives other outputs each time, because of {}, so no failure would replay. "
            "Export it after model.eval(), and with training=self.training in any F.dropout",
            cause) {}
};

// Values from 0 to 1 that are always the same, and look like noise.
void FillWithPattern(std::span<float> values);

std::vector<std::vector<float>> OutputsForPattern(const Program& program, std::size_t input_count);
// Whether its outputs for that pattern are these, but for rounding.
bool OutputsNear(const Program& program, std::size_t input_count,
                 const std::vector<std::vector<float>>& expected);
bool NearlyEqual(std::span<const float> ours, std::span<const float> theirs);

// Whether new sessions give the same outputs for the same inputs.
bool IsSteady(const Program& program, std::size_t input_count);

}  // namespace skidpad::nn
