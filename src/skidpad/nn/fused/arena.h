#pragma once

#include "skidpad/nn/fused/plan.h"

namespace skidpad::nn::fused {

// Where each of a plan's values lies in one block of memory.
struct Arena {
  std::vector<std::size_t> starts;
  std::vector<std::size_t> sum_starts;  // Of the same values before their activation.
  std::size_t size = 0;

  // Values that are never needed at once share their room. That holds for their gradients too.
  static Arena Sharing(const Plan& plan);
  // With all that a gradient needs.
  static Arena Keeping(const Plan& plan);
};

}  // namespace skidpad::nn::fused
