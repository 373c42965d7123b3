#pragma once

#include <algorithm>
#include <limits>
#include <vector>

namespace skidpad {

// Up to `count` of `size` items, starting with `first`. Each next one is the farthest from its
// nearest chosen one, while that is further than `least`.
template <class DistanceOf>
std::vector<std::size_t> FarthestFirst(std::size_t size, std::size_t first, std::size_t count,
                                       double least, const DistanceOf& distance) {
  std::vector<std::size_t> chosen{first};
  std::vector<double> nearest(size, std::numeric_limits<double>::infinity());
  while (chosen.size() < count) {
    nearest[chosen.back()] = -std::numeric_limits<double>::infinity();
    for (std::size_t i = 0; i < size; ++i)
      nearest[i] = std::min(nearest[i], distance(i, chosen.back()));
    const auto farthest = std::ranges::max_element(nearest);
    if (*farthest <= least) break;
    chosen.push_back(static_cast<std::size_t>(farthest - nearest.begin()));
  }
  return chosen;
}

}  // namespace skidpad
