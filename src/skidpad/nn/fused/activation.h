#pragma once

#include "skidpad/base/aligned.h"

namespace skidpad::nn::fused {

// NaN passes through every one, so that a broken model is noticed.
struct Activation {
  enum class Kind { kNone, kClip, kLeaky, kElu, kTanh, kSigmoid, kHardSigmoid };

  Kind kind = Kind::kNone;
  float alpha = 0, beta = 0;  // As in ONNX. A clip's bounds.
  bool gates = false;         // The result is multiplied by the input, as in SiLU and hard swish.
  AlignedFloats slopes;       // Of a leaky one, by channel, in whole blocks.

  // Otherwise the output serves as well for the gradient.
  [[nodiscard]] bool NeedsItsInput() const { return kind > Kind::kClip; }
};

// These take `pixels` pixels of one block. `shortcut`, if any, is first added to `sums`.
void Activate(const Activation& activation, int block, int pixels, const float* shortcut,
              float* sums, float* output);
// Turns a gradient for the output into one for the sums.
void BackActivate(const Activation& activation, int block, int pixels, const float* sums,
                  float* gradient);

}  // namespace skidpad::nn::fused
