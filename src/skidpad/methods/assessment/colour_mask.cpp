#include "skidpad/methods/assessment/colour_mask.h"

#include "skidpad/methods/assessment/labels.h"

namespace skidpad::assessment {
namespace {

// Wide enough to get past the rounding of a model that takes bytes.
constexpr double kDifferenceStep = 2.0 / 255;

float Unclipped(const Levels& view, std::size_t pixel, std::size_t channel, std::size_t c,
                const MaskColour& colour) {
  return view[pixel + c] + view[pixel + channel] * static_cast<float>(colour[c]);
}

MaskColour SlopeByChainRule(const Levels& view, std::size_t channel, const MaskColour& colour,
                            const Levels& gradient) {
  MaskColour slope{};
  for (std::size_t pixel = 0; pixel < view.size(); pixel += 3) {
    for (std::size_t c = 0; c < 3; ++c) {
      const float level = Unclipped(view, pixel, channel, c, colour);
      if (level >= 0 && level <= 1) slope[c] += gradient[pixel + c] * view[pixel + channel];
    }
  }
  return slope;
}

MaskColour SlopeByDifferences(const Classifier& classifier, const Levels& view, std::size_t channel,
                              const MaskColour& colour, std::span<const std::size_t> accepted) {
  MaskColour slope{};
  for (std::size_t c = 0; c < 3; ++c) {
    const auto loss_at = [&](double offset) {
      MaskColour moved = colour;
      moved[c] += offset;
      return Answer(classifier.Read(AddMask(view, channel, moved), {}).logits, accepted).loss();
    };
    slope[c] = (loss_at(kDifferenceStep) - loss_at(-kDifferenceStep)) / (2 * kDifferenceStep);
  }
  return slope;
}

}  // namespace

Levels AddMask(const Levels& view, std::size_t channel, const MaskColour& colour) {
  Levels masked(view.size());
  for (std::size_t pixel = 0; pixel < view.size(); pixel += 3) {
    for (std::size_t c = 0; c < 3; ++c)
      masked[pixel + c] = std::clamp(Unclipped(view, pixel, channel, c, colour), 0.0F, 1.0F);
  }
  return masked;
}

std::vector<MaskStep> DescendMask(const Classifier& classifier, const Levels& view,
                                  std::size_t channel, std::span<const std::size_t> accepted,
                                  const MaskOptions& options) {
  std::vector<MaskStep> steps;
  MaskColour colour{};
  for (int iteration = 0;; ++iteration) {
    const auto is_last = [&](const Answer& answer) {
      return iteration == options.iterations || (options.stops_at_change && !answer.accepted());
    };
    const Classifier::Reading reading =
        classifier.Read(AddMask(view, channel, colour), [&](std::span<const float> logits) {
          const Answer answer(logits, accepted);
          const bool wanted =
              options.descent == MaskOptions::Descent::kGradient && !is_last(answer);
          return wanted ? answer.LossSlope() : std::vector<float>();
        });
    const Answer answer(reading.logits, accepted);
    steps.push_back({colour, answer.top(), answer.accepted(), answer.confidence()});
    if (is_last(answer)) return steps;

    const MaskColour slope = reading.gradient.empty()
                                 ? SlopeByDifferences(classifier, view, channel, colour, accepted)
                                 : SlopeByChainRule(view, channel, colour, reading.gradient);
    const double length = std::hypot(slope[0], slope[1], slope[2]);
    const bool normalises = options.rule == MaskOptions::Rule::kNormalised && length > 0;
    for (std::size_t c = 0; c < 3; ++c) {
      const double move = options.step * (normalises ? slope[c] / length : slope[c]);
      colour[c] = std::clamp(colour[c] + move, -1.0, 1.0);
    }
  }
}

}  // namespace skidpad::assessment
