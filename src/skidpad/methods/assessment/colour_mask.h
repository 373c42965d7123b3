#pragma once

// The paper's experiment. A mask is one channel of the photo. It is coloured and added to the
// photo, and its colour, three numbers, climbs the model's loss.

#include "skidpad/methods/assessment/classifier.h"

namespace skidpad::assessment {

// By channel.
inline constexpr std::array<std::string_view, 3> kMaskNames{"red-mask", "green-mask", "blue-mask"};

using MaskColour = std::array<double, 3>;  // Each from -1 to 1.

struct MaskOptions {
  enum class Descent { kGradient, kDifferences };
  static constexpr std::array<std::string_view, 2> kDescentNames{"gradient", "differences"};
  enum class Rule { kPlain, kNormalised };
  static constexpr std::array<std::string_view, 2> kRuleNames{"plain", "normalised"};

  static constexpr Interval kIterations{1, 1000};
  static constexpr Interval kStep{1e-6, 1000};

  int iterations = 30;
  double step = 0.1;
  // A model without gradients gets central differences anyway, at six more queries a step.
  Descent descent = Descent::kGradient;
  // A plain step is `step` times the gradient, and a normalised one has the length `step`.
  Rule rule = Rule::kPlain;
  bool stops_at_change = false;
};

struct MaskStep {
  MaskColour colour{};
  std::size_t answer = 0;
  bool accepted = true;
  double confidence = 0;
};

Levels AddMask(const Levels& view, std::size_t channel, const MaskColour& colour);

// Entry i is the state after i steps, so the first is the untouched view.
std::vector<MaskStep> DescendMask(const Classifier& classifier, const Levels& view,
                                  std::size_t channel, std::span<const std::size_t> accepted,
                                  const MaskOptions& options);

}  // namespace skidpad::assessment
