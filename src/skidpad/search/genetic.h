#pragma once

// An elitist genetic algorithm with roulette selection, in which two children replace their
// parents only if the better child is no worse. A stalled population takes in newcomers.

#include "skidpad/search/batch_problem.h"

namespace skidpad {

struct GeneticOptions {
  std::size_t population = 50;
  int generations = 100;
  std::size_t elites = 2;
  double crossover_chance = 0.75;
  double least_gain = 0.005;  // A generation that gains no more has stalled.
  int newcomers_after = 10;   // Stalled generations.
  int patience = 20;
  std::size_t newcomers = 10;
  std::size_t dropped = 5;  // The worst members, when newcomers arrive.
};

// `ranked` has the best member first.
template <class Genome>
std::vector<Scored<Genome>> NextGeneration(const BatchProblem<Genome>& problem,
                                           const std::vector<Scored<Genome>>& ranked,
                                           const GeneticOptions& options, Rng& rng) {
  std::vector<double> weights;
  weights.reserve(ranked.size());
  for (const Scored<Genome>& member : ranked) weights.push_back(1 / (2 - member.score));

  std::vector<std::size_t> parents;
  std::vector<Genome> offspring;
  while (options.elites + parents.size() < options.population) {
    for (int i = 0; i < 2; ++i)
      offspring.push_back(ranked[parents.emplace_back(rng.Weighted(weights))].genome);
    if (rng.Chance(options.crossover_chance))
      problem.cross(offspring[offspring.size() - 2], offspring.back(), rng);
  }
  problem.mutate(offspring, rng);
  std::vector<Scored<Genome>> children = problem.Score(std::move(offspring));

  std::vector<Scored<Genome>> next(ranked.begin(), ranked.begin() + options.elites);
  for (std::size_t pair = 0; pair < children.size(); pair += 2) {
    const bool no_worse = std::max(children[pair].score, children[pair + 1].score) >=
                          std::max(ranked[parents[pair]].score, ranked[parents[pair + 1]].score);
    for (const std::size_t i : {pair, pair + 1})
      next.push_back(no_worse ? children[i] : ranked[parents[i]]);
  }
  return next;
}

template <class Genome>
Scored<Genome> Evolve(const BatchProblem<Genome>& problem, const GeneticOptions& options,
                      Rng& rng) {
  std::vector<Scored<Genome>> members = problem.Starts(options.population, rng);
  const auto rank = [&] {
    std::ranges::stable_sort(members, std::greater(), &Scored<Genome>::score);
  };
  rank();
  int stalled = 0;
  for (int generation = 0;
       generation < options.generations && stalled <= options.patience && members[0].score < 1;
       ++generation) {
    const double before = members[0].score;
    members = NextGeneration(problem, members, options, rng);
    if (stalled > options.newcomers_after) {
      for (Scored<Genome>& newcomer : problem.Starts(options.newcomers, rng))
        members.push_back(std::move(newcomer));
    }
    rank();
    if (stalled > options.newcomers_after) members.resize(members.size() - options.dropped);
    stalled = members[0].score - before > options.least_gain ? 0 : stalled + 1;
  }
  return members[0];
}

}  // namespace skidpad
