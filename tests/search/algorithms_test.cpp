#include <bit>
#include <set>

#include "skidpad/search/covering_array.h"
#include "skidpad/search/evolution_strategy.h"
#include "skidpad/search/farthest_first.h"
#include "skidpad/search/pareto.h"
#include "skidpad/stats/summary.h"
#include "support/support.h"

namespace skidpad {
namespace {

using testing::UnorderedElementsAre;

TEST(CoveringArray, ShowsEveryCombinationInFewRows) {
  Rng rng(1);
  const ArrayRow seed{4, 3, 2, 1, 0, 1};
  const std::vector<ArrayRow> rows = CoveringArray(6, 5, 3, {seed}, rng);
  EXPECT_EQ(rows.front(), seed);
  EXPECT_LT(rows.size(), 2 * 125);
  for (unsigned columns = 0; columns < 64; ++columns) {
    if (std::popcount(columns) != 3) continue;
    std::set<ArrayRow> seen;
    for (ArrayRow row : rows) {
      for (unsigned i = 0; i < 6; ++i) row[i] *= static_cast<int>((columns >> i) & 1U);
      seen.insert(row);
    }
    EXPECT_EQ(seen.size(), 125);
  }
}

TEST(Pareto, FrontsAgreeWithTheDefinition) {
  Rng rng(1);
  std::vector<Objectives> all(60);
  for (Objectives& one : all)
    one = {{1.0 * rng.Integer(0, 5), 1.0 * rng.Integer(0, 5), rng.Uniform()},
           rng.Chance(0.2) ? 1.0 : 0};
  std::set<std::size_t> left;
  for (std::size_t i = 0; i < all.size(); ++i) left.insert(i);
  for (const std::vector<std::size_t>& front : ParetoFronts(all)) {
    std::set<std::size_t> undominated = left;
    std::erase_if(undominated, [&](std::size_t i) {
      return std::ranges::any_of(left, [&](std::size_t k) { return Dominates(all[k], all[i]); });
    });
    EXPECT_EQ(std::set(front.begin(), front.end()), undominated);
    for (const std::size_t i : front) left.erase(i);
  }
  EXPECT_TRUE(left.empty());
}

TEST(Pareto, SurvivalKeepsTheEndsAndTheLonely) {
  Population<char> population;
  population.Add('a', {{0, 10}});
  population.Add('b', {{0.1, 9.9}});
  population.Add('c', {{5, 5}});
  population.Add('d', {{10, 0}});
  population.Add('e', {{6, 6}});
  population.Add('f', {{-1, -1}, 0.1});
  population.KeepBest(3);
  EXPECT_THAT(population.members(), UnorderedElementsAre('a', 'c', 'd'));
}

TEST(FarthestFirst, StopsAtTheLeastDistance) {
  const std::array places{0.0, 1.0, 10.0, 4.0, 10.2};
  const auto apart = [&](std::size_t a, std::size_t b) { return std::abs(places[a] - places[b]); };
  EXPECT_THAT(FarthestFirst(places.size(), 0, 5, 0.5, apart), ElementsAre(0, 4, 3, 1));
  EXPECT_THAT(FarthestFirst(places.size(), 0, 2, 0.5, apart), ElementsAre(0, 4));
}

TEST(EvolutionStrategy, FollowsRosenbrocksValley) {
  Rng rng(1);
  EvolutionStrategy strategy({-1, 1, -1, 1}, 0.3, 16);
  for (int generation = 0; generation < 400; ++generation) {
    strategy.Tell(Column(strategy.Ask(rng), [](const std::vector<double>& x) {
      double cost = 0;
      for (std::size_t i = 0; i < 3; ++i)
        cost += 100 * std::pow(x[i + 1] - x[i] * x[i], 2) + std::pow(1 - x[i], 2);
      return cost;
    }));
  }
  EXPECT_THAT(strategy.mean(), testing::Each(testing::DoubleNear(1, 1e-3)));
}

}  // namespace
}  // namespace skidpad
