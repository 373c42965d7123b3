#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <limits>
#include <vector>

#include "skidpad/base/geometry.h"

namespace skidpad {

// An axis-aligned box, empty at first.
struct Box {
  Vec2 low{std::numeric_limits<double>::infinity(), std::numeric_limits<double>::infinity()};
  Vec2 high = low * -1;

  static Box Around(Vec2 centre, double reach) {
    return {centre - Vec2{reach, reach}, centre + Vec2{reach, reach}};
  }
  static Box Spanning(Vec2 a, Vec2 b) {
    return {{std::min(a.x, b.x), std::min(a.y, b.y)}, {std::max(a.x, b.x), std::max(a.y, b.y)}};
  }
  void Include(const Box& other) {
    low = {std::min(low.x, other.low.x), std::min(low.y, other.low.y)};
    high = {std::max(high.x, other.high.x), std::max(high.y, other.high.y)};
  }
  void Include(Vec2 point) { Include(Box{point, point}); }
  [[nodiscard]] bool Touches(const Box& other) const {
    return low.x <= other.high.x && other.low.x <= high.x && low.y <= other.high.y &&
           other.low.y <= high.y;
  }
};

// Boxes around ever longer runs of a sequence whose neighbours lie close together, such as a
// road's segments. Node 1 is the root, and node n has the children 2n and 2n + 1.
class BoxTree {
 public:
  BoxTree() = default;

  template <class BoxOfItem>
  BoxTree(std::size_t count, const BoxOfItem& box_of_item)
      : leaves_(std::bit_ceil(count)), boxes_(2 * leaves_) {
    for (std::size_t i = 0; i < count; ++i) boxes_[leaves_ + i] = box_of_item(i);
    for (std::size_t node = leaves_ - 1; node >= 1; --node) {
      boxes_[node] = boxes_[2 * node];
      boxes_[node].Include(boxes_[2 * node + 1]);
    }
  }

  [[nodiscard]] const Box& box(std::size_t node) const { return boxes_[node]; }
  [[nodiscard]] std::size_t leaves() const { return leaves_; }

  // Calls `visit(i)`, in order, for each item whose box touches `area`.
  template <class Visit>
  void ForEachTouching(const Box& area, const Visit& visit) const {
    Descend(area, visit, leaves_, 1);
  }
  // The same with the first of each run of `length` items, which is a power of two.
  template <class Visit>
  void ForEachRunTouching(const Box& area, std::size_t length, const Visit& visit) const {
    Descend(
        area, [&](std::size_t run) { visit(run * length); },
        std::max<std::size_t>(leaves_ / length, 1), 1);
  }

 private:
  template <class Visit>
  void Descend(const Box& area, const Visit& visit, std::size_t first_of_level,
               std::size_t node) const {
    if (boxes_.empty() || !boxes_[node].Touches(area)) return;
    if (node >= first_of_level) {
      visit(node - first_of_level);
      return;
    }
    Descend(area, visit, first_of_level, 2 * node);
    Descend(area, visit, first_of_level, 2 * node + 1);
  }

  std::size_t leaves_ = 0;
  std::vector<Box> boxes_;
};

}  // namespace skidpad
