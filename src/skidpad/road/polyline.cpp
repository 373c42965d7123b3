#include "skidpad/road/polyline.h"

#include "skidpad/road/overlap.h"

namespace skidpad {
namespace {

// Only pairs of a segment i of `first` and a segment k of `second` with `counts(i, k)`.
template <class Counts>
bool AnySegmentsTouch(std::span<const Vec2> first, std::span<const Vec2> second,
                      const Counts& counts) {
  if (first.size() < 2 || second.size() < 2) return false;
  const BoxTree tree(second.size() - 1,
                     [&](std::size_t k) { return Box::Spanning(second[k], second[k + 1]); });
  bool touch = false;
  for (std::size_t i = 0; i + 1 < first.size() && !touch; ++i) {
    tree.ForEachTouching(Box::Spanning(first[i], first[i + 1]), [&](std::size_t k) {
      touch = touch ||
              (counts(i, k) && SegmentsTouch(first[i], first[i + 1], second[k], second[k + 1]));
    });
  }
  return touch;
}

}  // namespace

Box BoundsOf(std::span<const Vec2> points) {
  Box box;
  for (const Vec2 point : points) box.Include(point);
  return box;
}

void Translate(std::span<Vec2> points, Vec2 shift) {
  for (Vec2& point : points) point = point + shift;
}

bool CrossesItself(std::span<const Vec2> line) {
  return AnySegmentsTouch(line, line, [](std::size_t i, std::size_t k) { return k > i + 1; });
}

bool LinesCross(std::span<const Vec2> first, std::span<const Vec2> second) {
  return AnySegmentsTouch(first, second, [](std::size_t, std::size_t) { return true; });
}

}  // namespace skidpad
