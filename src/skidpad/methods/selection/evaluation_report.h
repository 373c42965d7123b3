#pragma once

#include "skidpad/methods/selection/evaluation.h"
#include "skidpad/report/page.h"

namespace skidpad::selection {

// One for each edition of the competition.
std::vector<ResultsTable> EvaluationTables(std::span<const Evaluation> evaluations);

// With fault-detection curves, the probabilities' calibration, and the first trial's selections.
Page EvaluationPage(std::span<const Evaluation> evaluations, Suite roads);

}  // namespace skidpad::selection
