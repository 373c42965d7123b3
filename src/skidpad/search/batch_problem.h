#pragma once

#include <algorithm>
#include <functional>
#include <span>
#include <vector>

#include "skidpad/base/rng.h"

namespace skidpad {

template <class Genome>
struct Scored {
  Genome genome;
  double score = 0;
};

// Something to maximise from 0 to 1, whose scores are cheapest in batches, as a network's are.
template <class Genome>
struct BatchProblem {
  std::function<Genome(Rng&)> start;
  std::function<std::vector<double>(std::span<const Genome>)> score;
  // Changes each genome, or leaves it if the change would be invalid.
  std::function<void(std::span<Genome>, Rng&)> mutate;
  // That many valid mutants of one genome.
  std::function<std::vector<Genome>(const Genome&, std::size_t, Rng&)> neighbours;
  std::function<void(Genome&, Genome&, Rng&)> cross;

  [[nodiscard]] std::vector<Scored<Genome>> Score(std::vector<Genome> genomes) const {
    const std::vector<double> scores = score(genomes);
    std::vector<Scored<Genome>> scored;
    scored.reserve(genomes.size());
    for (std::size_t i = 0; i < genomes.size(); ++i)
      scored.push_back({std::move(genomes[i]), scores[i]});
    return scored;
  }

  [[nodiscard]] std::vector<Scored<Genome>> Starts(std::size_t count, Rng& rng) const {
    std::vector<Genome> genomes(count);
    for (Genome& genome : genomes) genome = start(rng);
    return Score(std::move(genomes));
  }
};

template <class Genome>
Scored<Genome> BestOf(const std::vector<Scored<Genome>>& scored) {
  return *std::ranges::max_element(scored, {}, &Scored<Genome>::score);
}

// The best of `count` starts.
template <class Genome>
Scored<Genome> BestSample(const BatchProblem<Genome>& problem, std::size_t count, Rng& rng) {
  constexpr std::size_t kBatch = 250;
  Scored<Genome> best{.score = -1};
  for (std::size_t done = 0; done < count; done += kBatch) {
    Scored<Genome> found = BestOf(problem.Starts(std::min(kBatch, count - done), rng));
    if (found.score > best.score) best = std::move(found);
  }
  return best;
}

}  // namespace skidpad
