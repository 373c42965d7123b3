#include "skidpad/search/pareto.h"

#include <algorithm>
#include <limits>

#include "skidpad/base/order.h"

namespace skidpad {
namespace {

std::vector<double> CrowdingDistances(std::span<const Objectives> all,
                                      const std::vector<std::size_t>& front) {
  std::vector<double> distances(front.size());
  std::vector<double> costs(front.size());
  for (std::size_t objective = 0; objective < all[front[0]].costs.size(); ++objective) {
    for (std::size_t i = 0; i < front.size(); ++i) costs[i] = all[front[i]].costs[objective];
    const std::vector<std::size_t> order = RisingOrder(costs);
    const double span = costs[order.back()] - costs[order.front()];
    if (span == 0) continue;
    distances[order.front()] = distances[order.back()] = std::numeric_limits<double>::infinity();
    for (std::size_t i = 1; i + 1 < order.size(); ++i)
      distances[order[i]] += (costs[order[i + 1]] - costs[order[i - 1]]) / span;
  }
  return distances;
}

}  // namespace

bool Dominates(const Objectives& a, const Objectives& b) {
  if (a.violation != b.violation) return a.violation < b.violation;
  bool better = false;
  for (std::size_t i = 0; i < a.costs.size(); ++i) {
    if (a.costs[i] > b.costs[i]) return false;
    better = better || a.costs[i] < b.costs[i];
  }
  return better;
}

std::vector<std::vector<std::size_t>> ParetoFronts(std::span<const Objectives> all) {
  // In this order nobody dominates an earlier one, so each can be placed at once.
  std::vector<std::size_t> order = Indices(all.size());
  std::ranges::stable_sort(order, {},
                           [&](std::size_t i) { return std::tie(all[i].violation, all[i].costs); });
  std::vector<std::vector<std::size_t>> fronts;
  for (const std::size_t i : order) {
    const auto front = std::ranges::find_if(fronts, [&](const std::vector<std::size_t>& members) {
      return std::ranges::none_of(members,
                                  [&](std::size_t other) { return Dominates(all[other], all[i]); });
    });
    (front == fronts.end() ? fronts.emplace_back() : *front).push_back(i);
  }
  return fronts;
}

std::vector<Standing> Survivors(std::span<const Objectives> all,
                                const std::vector<std::vector<std::size_t>>& fronts,
                                std::size_t count) {
  std::vector<Standing> kept;
  for (std::size_t rank = 0; rank < fronts.size() && kept.size() < count; ++rank) {
    if (fronts[rank].empty()) continue;
    const std::vector<double> distances = CrowdingDistances(all, fronts[rank]);
    for (const std::size_t i : FallingOrder(distances)) {
      if (kept.size() < count) kept.push_back({fronts[rank][i], rank, distances[i]});
    }
  }
  return kept;
}

}  // namespace skidpad
