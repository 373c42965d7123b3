#include "skidpad/road/overlap.h"

#include <array>

namespace skidpad {
namespace {

// Anticlockwise on a sound road: right and left at the start are corners 0 and 3.
using Quad = std::array<Vec2, 4>;

// A stretch that turns less than this cannot come back to itself, which spares most comparisons.
constexpr double kHarmlessTurnRad = 0.8;

int SideOfLine(Vec2 a, Vec2 b, Vec2 point) {
  const double cross = Cross(b - a, point - a);
  return cross > 0 ? 1 : cross < 0 ? -1 : 0;
}

bool Inside(const Quad& quad, Vec2 point) {
  bool inside = false;
  for (std::size_t i = 0; i < 4; ++i) {
    const Vec2 a = quad[i];
    const Vec2 b = quad[(i + 1) % 4];
    if ((a.y > point.y) != (b.y > point.y) && (SideOfLine(a, b, point) > 0) == (b.y > a.y)) {
      inside = !inside;
    }
  }
  return inside;
}

bool EdgesTouch(const Quad& a, std::size_t i, const Quad& b, std::size_t j) {
  return SegmentsTouch(a[i], a[(i + 1) % 4], b[j], b[(j + 1) % 4]);
}

bool IsSimple(const Quad& quad) {
  return !EdgesTouch(quad, 0, quad, 2) && !EdgesTouch(quad, 1, quad, 3);
}

bool QuadsTouch(const Quad& a, const Quad& b) {
  for (std::size_t i = 0; i < 4; ++i) {
    for (std::size_t j = 0; j < 4; ++j) {
      if (EdgesTouch(a, i, b, j)) return true;
    }
  }
  return Inside(a, b[0]) || Inside(b, a[0]);
}

// Edge 1 of `a` is edge 3 of `b`; they must share nothing else.
bool NeighboursOverlap(const Quad& a, const Quad& b) {
  const auto anticlockwise = [](const Quad& q) { return Cross(q[2] - q[0], q[3] - q[1]) > 0; };
  return anticlockwise(a) != anticlockwise(b) || EdgesTouch(a, 0, b, 1) || EdgesTouch(a, 0, b, 2) ||
         EdgesTouch(a, 2, b, 0) || EdgesTouch(a, 2, b, 1) || EdgesTouch(a, 3, b, 0) ||
         EdgesTouch(a, 3, b, 1) || EdgesTouch(a, 3, b, 2);
}

class OverlapSearch {
 public:
  OverlapSearch(const Road& road, double width_m)
      : road_(road), half_width_m_(width_m / 2), turn_before_(road.segment_count() + 1) {
    for (std::size_t i = 0; i < road.segment_count(); ++i) {
      const double turn = Distance(road.direction(i), road.direction(i + 1));
      const double length_m = road.along_m(i + 1) - road.along_m(i);
      // Near a fold the inner edge shrinks to nothing, and the quadrilateral needs a real look.
      const bool sound = turn < 0.2 && turn * half_width_m_ < 0.7 * length_m;
      turn_before_[i + 1] = turn_before_[i] + (sound ? turn : kHarmlessTurnRad * 2);
    }
  }

  [[nodiscard]] bool Run() const {
    const Stretch whole{1, 0, road_.segment_boxes().leaves()};
    return Overlap(whole, whole);
  }

 private:
  // A node of the box tree and the segments under it.
  struct Stretch {
    std::size_t node;
    std::size_t first;
    std::size_t size;
    [[nodiscard]] Stretch Half(std::size_t which) const {
      return {2 * node + which, first + which * size / 2, size / 2};
    }
  };

  [[nodiscard]] Quad QuadAt(std::size_t i) const {
    return {road_.Beside(i, -half_width_m_), road_.Beside(i + 1, -half_width_m_),
            road_.Beside(i + 1, half_width_m_), road_.Beside(i, half_width_m_)};
  }

  // `a` and `b` are equally long, and `a` does not come after `b`.
  [[nodiscard]] bool Overlap(const Stretch& a, const Stretch& b) const {
    if (b.first >= road_.segment_count()) return false;
    const std::size_t end = std::min(b.first + b.size, road_.segment_count());
    if (turn_before_[end] - turn_before_[a.first] < kHarmlessTurnRad) return false;
    const Box& centre = road_.segment_boxes().box(a.node);
    const Vec2 reach{2.001 * half_width_m_, 2.001 * half_width_m_};
    if (!Box{centre.low - reach, centre.high + reach}.Touches(road_.segment_boxes().box(b.node))) {
      return false;
    }
    if (a.size == 1) {
      if (a.first == b.first) return !IsSimple(QuadAt(a.first));
      if (a.first + 1 == b.first) return NeighboursOverlap(QuadAt(a.first), QuadAt(b.first));
      return QuadsTouch(QuadAt(a.first), QuadAt(b.first));
    }
    return Overlap(a.Half(0), b.Half(0)) || Overlap(a.Half(0), b.Half(1)) ||
           Overlap(a.Half(1), b.Half(1)) || (a.node != b.node && Overlap(a.Half(1), b.Half(0)));
  }

  const Road& road_;
  double half_width_m_;
  std::vector<double> turn_before_;
};

}  // namespace

bool SegmentsTouch(Vec2 a, Vec2 b, Vec2 c, Vec2 d) {
  return Box::Spanning(a, b).Touches(Box::Spanning(c, d)) &&
         SideOfLine(a, b, c) * SideOfLine(a, b, d) <= 0 &&
         SideOfLine(c, d, a) * SideOfLine(c, d, b) <= 0;
}

std::optional<double> OtherStretchNear(const Road& road, double from_m, double to_m,
                                       double reach_m) {
  std::optional<double> other_m;
  for (std::size_t i = road.SegmentAt(from_m); i <= road.SegmentAt(to_m) && !other_m; i += 4) {
    road.segment_boxes().ForEachTouching(Box::Around(road.nodes()[i], reach_m), [&](std::size_t j) {
      if (std::abs(road.along_m(j) - road.along_m(i)) > 3 * reach_m &&
          Distance(road.nodes()[i], road.nodes()[j]) < reach_m)
        other_m = road.along_m(j);
    });
  }
  return other_m;
}

bool OverlapsItself(const Road& road, double width_m) { return OverlapSearch(road, width_m).Run(); }

}  // namespace skidpad
