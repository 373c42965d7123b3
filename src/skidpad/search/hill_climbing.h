#pragma once

#include "skidpad/search/batch_problem.h"

namespace skidpad {

struct ClimbOptions {
  std::size_t neighbours = 49;
  int rounds = 100;
  int patience = 20;  // Rounds in a row that gain no more than `least_gain`.
  double least_gain = 0.005;
};

// Steepest ascent from one start.
template <class Genome>
Scored<Genome> Climb(const BatchProblem<Genome>& problem, const ClimbOptions& options, Rng& rng) {
  Scored<Genome> best = problem.Starts(1, rng).front();
  for (int round = 0, stalled = 0; round < options.rounds && stalled < options.patience; ++round) {
    Scored<Genome> next =
        BestOf(problem.Score(problem.neighbours(best.genome, options.neighbours, rng)));
    stalled = next.score - best.score > options.least_gain ? 0 : stalled + 1;
    if (next.score > best.score) best = std::move(next);
  }
  return best;
}

}  // namespace skidpad
