#pragma once

#include <map>
#include <utility>
#include <vector>

#include "skidpad/base/rng.h"

namespace skidpad {

// The archive of MAP-Elites: the fittest individual seen in each cell of a feature space.
// Cells are grouped into niches, so that a crowded kind of individual cannot push out a rare one.
template <class Individual>
class EliteArchive {
 public:
  using Key = std::vector<int>;

  // True if the individual was kept.
  bool Offer(const Key& niche, const Key& cell, double fitness, Individual individual) {
    const auto [place, is_new] = by_cell_.try_emplace({niche, cell}, elites_.size());
    if (is_new) {
      const auto [group, is_new_niche] = by_niche_.try_emplace(niche, niches_.size());
      if (is_new_niche) niches_.emplace_back();
      niches_[group->second].push_back(elites_.size());
      elites_.push_back({std::move(individual), fitness});
      return true;
    }
    if (fitness <= elites_[place->second].fitness) return false;
    elites_[place->second] = {std::move(individual), fitness, elites_[place->second].picks};
    return true;
  }

  [[nodiscard]] std::size_t size() const { return elites_.size(); }
  [[nodiscard]] bool empty() const { return elites_.empty(); }

  // From any niche with equal chance; within it, those picked less often are favoured.
  const Individual& PickSparse(Rng& rng) {
    const std::vector<std::size_t>& niche = niches_[rng.Index(niches_.size())];
    Elite* winner = &elites_[niche[rng.Index(niche.size())]];
    Elite* rival = &elites_[niche[rng.Index(niche.size())]];
    if (rival->picks < winner->picks) winner = rival;
    ++winner->picks;
    return winner->individual;
  }

  // The fittest of `entrants` random elites. Each pick costs its cell `wear` of its fitness, so
  // that a search leaves a plateau.
  const Individual& PickFit(Rng& rng, int entrants, double wear = 0) {
    const auto worn = [&](const Elite& elite) { return elite.fitness - wear * elite.picks; };
    Elite* winner = &elites_[rng.Index(size())];
    for (int i = 1; i < entrants; ++i) {
      Elite& rival = elites_[rng.Index(size())];
      if (worn(rival) > worn(*winner)) winner = &rival;
    }
    ++winner->picks;
    return winner->individual;
  }

  // The best of `entrants` random elites, by a merit that may have changed since they came.
  template <class Merit>
  const Individual& PickBest(Rng& rng, int entrants, const Merit& merit) const {
    const Individual* winner = &elites_[rng.Index(size())].individual;
    for (int i = 1; i < entrants; ++i) {
      const Individual& rival = elites_[rng.Index(size())].individual;
      if (merit(rival) > merit(*winner)) winner = &rival;
    }
    return *winner;
  }

 private:
  struct Elite {
    Individual individual;
    double fitness;
    int picks = 0;
  };

  std::vector<Elite> elites_;
  std::vector<std::vector<std::size_t>> niches_;
  std::map<std::pair<Key, Key>, std::size_t> by_cell_;
  std::map<Key, std::size_t> by_niche_;
};

}  // namespace skidpad
