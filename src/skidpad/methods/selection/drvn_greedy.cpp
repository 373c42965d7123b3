#include "skidpad/methods/selection/drvn_greedy.h"

#include "skidpad/methods/selection/metrics.h"
#include "skidpad/search/farthest_first.h"

namespace skidpad::selection {
namespace {

using Profile = std::array<float, 300>;

Profile ProfileFor(const RoadRecord& road, bool spike) {
  const std::vector<double> curvatures = CompetitionCurvature(road.points, spike);
  const std::size_t last = curvatures.size() - 1;
  Profile profile{};
  for (std::size_t i = 0; i < profile.size(); ++i) {
    const double place = static_cast<double>(i * last) / (profile.size() - 1);
    const auto below = static_cast<std::size_t>(place);
    profile[i] =
        static_cast<float>(std::lerp(curvatures[below], curvatures[std::min(below + 1, last)],
                                     place - static_cast<double>(below)));
  }
  return profile;
}

template <class DistanceOf>
std::vector<std::size_t> FarthestOnAverage(std::size_t size, std::size_t first, double least,
                                           const DistanceOf& distance) {
  std::vector<std::size_t> chosen{first};
  std::vector<double> sums(size);
  for (;;) {
    sums[chosen.back()] = -std::numeric_limits<double>::infinity();
    for (std::size_t i = 0; i < size; ++i) sums[i] += distance(i, chosen.back());
    const auto farthest = std::ranges::max_element(sums);
    if (*farthest <= least * static_cast<double>(chosen.size())) return chosen;
    chosen.push_back(static_cast<std::size_t>(farthest - sums.begin()));
  }
}

}  // namespace

std::vector<std::size_t> ChooseDiverse(Roads roads, std::span<const std::size_t> pool,
                                       bool published, Rng& rng) {
  if (pool.empty()) return {};
  std::vector<Profile> profiles;
  for (const std::size_t i : pool) profiles.push_back(ProfileFor(*roads[i], published));
  const auto distance = [&](std::size_t a, std::size_t b) {
    double squares = 0;
    for (std::size_t i = 0; i < profiles[a].size(); ++i)
      squares += std::pow(profiles[a][i] - profiles[b][i], 2);
    return std::sqrt(squares);
  };
  const std::size_t first = rng.Index(pool.size());
  std::vector<std::size_t> chosen =
      published ? FarthestOnAverage(pool.size(), first, 0.9, distance)
                : FarthestFirst(pool.size(), first, pool.size(),
                                0.01 * std::sqrt(profiles[0].size()), distance);
  for (std::size_t& i : chosen) i = pool[i];
  return chosen;
}

}  // namespace skidpad::selection
