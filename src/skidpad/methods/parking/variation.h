#pragma once

// Indago's mutations and crossover. A mutant may be invalid.

#include "skidpad/methods/parking/encoding.h"

namespace skidpad::parking {

enum class Operators {
  kIndago,
  // The course fork under the thesis: starts are blended, and mutated polynomially without regard
  // to direction.
  kThesis,
};
inline constexpr std::array<std::string_view, 2> kOperatorNames{"indago", "thesis"};

// Changes every gene at once.
Configuration Mutant(Configuration configuration, Operators operators, Rng& rng);

// Changes one gene, drawn in proportion to its gradient, in the gradient's direction.
Configuration GuidedMutant(Configuration configuration, std::span<const Influence> influences,
                           Operators operators, Rng& rng);

// Swaps the genes after a random one. Both stay as they are if no try gives two valid children.
void Cross(Configuration& first, Configuration& second, Operators operators, Rng& rng);

}  // namespace skidpad::parking
