#pragma once

// The selection rules of NSGA-II (Deb et al.), which MOSA shares.

#include <span>
#include <vector>

#include "skidpad/base/rng.h"

namespace skidpad {

struct Objectives {
  std::vector<double> costs;  // Lower is better.
  double violation = 0;       // Of the constraints. A smaller one wins whatever the costs.
};

bool Dominates(const Objectives& a, const Objectives& b);

// Indices by front, the non-dominated ones first.
std::vector<std::vector<std::size_t>> ParetoFronts(std::span<const Objectives> all);

// An individual's place in its population.
struct Standing {
  std::size_t index = 0;
  std::size_t rank = 0;
  double crowding = 0;  // Larger where the front is sparse.

  [[nodiscard]] bool Beats(const Standing& other) const {
    return rank != other.rank ? rank < other.rank : crowding > other.crowding;
  }
};

// The best `count`, by front and then by crowding distance.
std::vector<Standing> Survivors(std::span<const Objectives> all,
                                const std::vector<std::vector<std::size_t>>& fronts,
                                std::size_t count);

// A population under NSGA-II's survival and tournaments.
template <class Individual>
class Population {
 public:
  void Add(Individual individual, Objectives objectives) {
    members_.push_back(std::move(individual));
    objectives_.push_back(std::move(objectives));
  }

  void KeepBest(std::size_t count) { KeepBest(count, ParetoFronts(objectives_)); }
  void KeepBest(std::size_t count, const std::vector<std::vector<std::size_t>>& fronts) {
    Population kept;
    kept.standings_ = Survivors(objectives_, fronts, count);
    for (const Standing& standing : kept.standings_)
      kept.Add(std::move(members_[standing.index]), std::move(objectives_[standing.index]));
    *this = std::move(kept);
  }

  // Among those that the last KeepBest left.
  const Individual& Tournament(Rng& rng, int entrants = 2) const {
    std::size_t winner = rng.Index(standings_.size());
    for (int i = 1; i < entrants; ++i) {
      const std::size_t rival = rng.Index(standings_.size());
      if (standings_[rival].Beats(standings_[winner])) winner = rival;
    }
    return members_[winner];
  }

  [[nodiscard]] const std::vector<Individual>& members() const { return members_; }
  [[nodiscard]] std::span<Objectives> objectives() { return objectives_; }

 private:
  std::vector<Individual> members_;
  std::vector<Objectives> objectives_;
  std::vector<Standing> standings_;
};

}  // namespace skidpad
