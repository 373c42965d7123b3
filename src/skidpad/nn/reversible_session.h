#pragma once

#include "skidpad/nn/network.h"

namespace skidpad::nn {

// A session that can differentiate any loss, not only one output value. Every session is one,
// except those of a chain's fused kernels; Kernels::kGeneral avoids these.
class ReversibleSession : public Session {
 public:
  // After a run: carries a loss's gradient with respect to an output back to an input.
  // Only the values in `region` need be right; an empty InputRegion{} asks for all.
  // Valid until the next call. Empty if the model gives none.
  virtual std::span<const float> Backward(std::size_t input, std::size_t output,
                                          std::span<const float> output_gradient,
                                          const InputRegion& region) = 0;

  std::span<const float> Gradient(std::size_t input, std::size_t output, std::size_t element,
                                  const InputRegion& region) final {
    std::vector<float> chosen(Output(output).size());
    chosen.at(element) = 1;
    return Backward(input, output, chosen, region);
  }
};

}  // namespace skidpad::nn
