// EvoMBT (Ferdous, Hung, Kifetew, Prandi and Susi, 2023): MOSA covers every pair of transitions of
// a state machine, and each covering path is a road. It never consults the simulator.

#include <algorithm>

#include "skidpad/base/order.h"
#include "skidpad/methods/roads/generator.h"
#include "skidpad/methods/roads/generators/evombt_machine.h"
#include "skidpad/search/pareto.h"

namespace skidpad {
namespace {

using namespace evombt;

constexpr std::size_t kMosaPopulation = 50;
constexpr int kTournament = 10;
constexpr int kMostGenerations = 500;  // For the published tenth of the remaining time.

// At the first occurrences of a transition that both have.
bool SwapTails(States& a, States& b, Rng& rng) {
  const auto find = [](const States& states, int from, int to) {
    for (std::size_t i = 0; i < states.size(); ++i) {
      if (states[i] == to && (i == 0 ? 0 : states[i - 1]) == from) return i;
    }
    return states.size();
  };
  for (const std::size_t i : rng.Permutation(a.size())) {
    const int from = i == 0 ? 0 : a[i - 1];
    const auto in_a = static_cast<std::ptrdiff_t>(find(a, from, a[i]));
    const auto in_b = static_cast<std::ptrdiff_t>(find(b, from, a[i]));
    if (in_b == std::ssize(b)) continue;
    const States tail(a.begin() + in_a, a.end());
    a.resize(in_a);
    a.insert(a.end(), b.begin() + in_b, b.end());
    b.resize(in_b);
    b.insert(b.end(), tail.begin(), tail.end());
    return true;
  }
  return false;
}

// Goes straight on once, or replaces a transition by a longer route.
void Reroute(States& states, Rng& rng) {
  const auto at = states.begin() + static_cast<std::ptrdiff_t>(rng.Index(states.size()));
  if (rng.Chance(0.33)) {
    states.insert(at, *at);
    return;
  }
  States route;
  do {
    route.assign(states.begin(), at);
    Walk(route, rng.Integer(1, 4), rng);
  } while (!Connected(route.back(), *at));
  route.insert(route.end(), at, states.end());
  states = std::move(route);
}

States Mutated(const Path& path, Rng& rng) {
  States states = path.states;
  if (path.feasible()) {
    Walk(states, rng.Integer(1, 2), rng);
  } else if (path.points.size() > 1) {
    states.resize(path.points.size() - 1);
  } else {
    Reroute(states, rng);
  }
  return states;
}

class Mosa {
 public:
  Mosa(double map_size_m, Rng& rng) : map_m_(map_size_m), rng_(rng) {
    for (std::size_t i = 0; i < kMosaPopulation; ++i) Add(RandomWalk());
    for (int generation = 0; generation < kMostGenerations && !open_.empty(); ++generation) {
      Select();
      Breed();
    }
  }

  // Those that cover most come first, and each adds a goal.
  [[nodiscard]] std::vector<const Path*> Suite() const {
    std::vector<const Path*> paths;
    for (const auto& path : archive_) {
      if (path) paths.push_back(path.get());
    }
    std::ranges::stable_sort(paths, std::greater(), [](const Path* path) {
      return std::count(path->contains.begin(), path->contains.end(), true);
    });
    std::vector<bool> covered(kGoals);
    std::vector<const Path*> suite;
    for (const Path* path : paths) {
      bool adds = false;
      for (std::size_t goal = 0; goal < kGoals; ++goal) {
        if (path->contains[goal] && !covered[goal]) covered[goal] = adds = true;
      }
      if (adds) suite.push_back(path);
    }
    return suite;
  }

 private:
  using Member = std::shared_ptr<const Path>;

  States RandomWalk() {
    States states;
    Walk(states, rng_.Integer(1, 100), rng_);
    return states;
  }

  void Add(States states) {
    const auto path = std::make_shared<Path>(std::move(states), map_m_);
    for (std::size_t goal = 0; goal < kGoals && path->feasible(); ++goal) {
      if (!path->contains[goal]) continue;
      if (!archive_[goal]) std::erase(open_, goal);
      if (!archive_[goal] || path->states.size() < archive_[goal]->states.size())
        archive_[goal] = path;
    }
    population_.Add(path, {});
  }

  // Preference sorting: the best for each open goal come before all fronts.
  void Select() {
    const std::vector<Member>& members = population_.members();
    const std::span<Objectives> objectives = population_.objectives();
    for (Objectives& one : objectives) one.costs.resize(open_.size());
    std::vector<bool> preferred(members.size());
    for (std::size_t k = 0; k < open_.size(); ++k) {
      std::size_t best = 0;
      for (std::size_t i = 0; i < members.size(); ++i) {
        objectives[i].costs[k] = members[i]->Cost(open_[k]);
        if (std::pair(objectives[i].costs[k], members[i]->states.size()) <
            std::pair(objectives[best].costs[k], members[best]->states.size()))
          best = i;
      }
      preferred[best] = true;
    }
    for (std::size_t i = 0; i < members.size(); ++i) objectives[i].violation = preferred[i] ? 0 : 1;
    population_.KeepBest(kMosaPopulation);
  }

  void Breed() {
    for (std::size_t mating = 0; mating < kMosaPopulation / 2; ++mating) {
      const std::array parents{population_.Tournament(rng_, kTournament),
                               population_.Tournament(rng_, kTournament)};
      std::array children{parents[0]->states, parents[1]->states};
      const bool crossed = rng_.Chance(0.75) && SwapTails(children[0], children[1], rng_);
      for (std::size_t i = 0; i < 2; ++i) {
        if (rng_.Chance(0.25)) {
          if (crossed) {
            Reroute(children[i], rng_);
          } else {
            children[i] = Mutated(*parents[i], rng_);
          }
        }
        if (children[i] != parents[i]->states) Add(std::move(children[i]));
      }
    }
    for (int extra = 0; extra < 5; ++extra) {
      Member archived;
      if (open_.size() < kGoals && rng_.Chance(0.5)) {
        while (!archived) archived = archive_[rng_.Index(kGoals)];
      }
      Add(archived ? Mutated(*archived, rng_) : RandomWalk());
    }
  }

  double map_m_;
  Rng& rng_;
  Population<Member> population_;
  std::vector<Member> archive_ = std::vector<Member>(kGoals);  // The shortest for each goal.
  std::vector<std::size_t> open_ = Indices(kGoals);
};

class EvoMbt final : public RoadGenerator {
 public:
  explicit EvoMbt(GeneratorTask task) : task_(std::move(task)) {}

  std::vector<RoadTest> Propose(Rng& rng) override {
    for (int search = 0; search < 3; ++search) {
      const Mosa mosa(task_.domain.map_size_m, rng);
      const std::vector<const Path*> suite = mosa.Suite();
      std::vector<RoadTest> batch;
      // The published tool runs its files in the order of a directory listing.
      for (const Path* path : Pick(suite, rng.Permutation(suite.size()))) {
        RoadTest test = task_.Test(path->points, rng);
        if (test.points.size() >= 4 &&
            BrokenRule(Road(test.points, task_.domain.rules), task_.domain.Roads().bounds).empty())
          batch.push_back(std::move(test));
      }
      if (!batch.empty()) return batch;
    }
    throw InputError("'evombt' cannot fit any of its roads on this map");
  }

  void Observe(const RoadTest& /*road*/, const RoadResult& /*result*/) override {}

 private:
  GeneratorTask task_;
};

}  // namespace

std::unique_ptr<RoadGenerator> MakeEvoMbt(const GeneratorTask& task) {
  return std::make_unique<EvoMbt>(task);
}

}  // namespace skidpad
