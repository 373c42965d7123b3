#pragma once

#include <algorithm>
#include <functional>
#include <numeric>
#include <span>
#include <vector>

namespace skidpad {

inline std::vector<std::size_t> Indices(std::size_t count) {
  std::vector<std::size_t> indices(count);
  std::iota(indices.begin(), indices.end(), 0);
  return indices;
}

// The indices that sort `values`. Equal values keep their order.
inline std::vector<std::size_t> RisingOrder(std::span<const double> values) {
  std::vector<std::size_t> order = Indices(values.size());
  std::ranges::stable_sort(order, {}, [&](std::size_t i) { return values[i]; });
  return order;
}

inline std::vector<std::size_t> FallingOrder(std::span<const double> values) {
  std::vector<std::size_t> order = Indices(values.size());
  std::ranges::stable_sort(order, std::greater(), [&](std::size_t i) { return values[i]; });
  return order;
}

template <class Item>
std::vector<Item> Pick(const std::vector<Item>& items, std::span<const std::size_t> indices) {
  std::vector<Item> picked;
  picked.reserve(indices.size());
  for (const std::size_t i : indices) picked.push_back(items[i]);
  return picked;
}

}  // namespace skidpad
