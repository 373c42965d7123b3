#pragma once

// The thesis's search for a CNN: its three grids, and the two ways to choose from them.

#include "skidpad/methods/parking/surrogate.h"

namespace skidpad::parking {

enum class GridStage { kArchitecture, kRegularisation, kTraining };
inline constexpr std::array<std::string_view, 3> kGridStageNames{"architecture", "regularisation",
                                                                 "training"};

// `base` with the middle values of the later stages.
SurrogateOptions GridStart(SurrogateOptions base);
// Every combination of the stage's settings, with the others as in `base`.
std::vector<SurrogateOptions> Grid(GridStage stage, const SurrogateOptions& base);

enum class Criterion { kGap, kLoss, kAccuracy, kPrecision, kRecall, kF1, kAuroc };
inline constexpr std::array<std::string_view, 7> kCriterionNames{
    "gap", "loss", "accuracy", "precision", "recall", "f1", "auroc"};

// Indices, the best first, by the validation episodes.
std::vector<std::size_t> Ranking(std::span<const SurrogateScores> models, Criterion criterion);

struct Choice {
  std::size_t model;
  Criterion criterion;
};
// Five by the generalisation gap, after two each by precision, recall, F1 and AUROC. No model is
// chosen twice, and of fewer than 13 the gap still gets its share.
std::vector<Choice> Shortlist(std::span<const SurrogateScores> models);

}  // namespace skidpad::parking
