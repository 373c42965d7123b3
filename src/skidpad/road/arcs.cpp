#include "skidpad/road/arcs.h"

#include <algorithm>
#include <array>

namespace skidpad {
namespace {

constexpr double kArcToleranceM = 0.01;
constexpr std::size_t kNodesAnArcPair = 16;

Arc ArcTo(const Pose& start, Vec2 end) {
  const Vec2 chord = start.ToLocal(end);
  const double half_turn_rad = Angle(chord);
  if (std::abs(half_turn_rad) < 1e-9) return {start, Norm(chord)};
  const double curvature = 2 * std::sin(half_turn_rad) / Norm(chord);
  return {start, 2 * half_turn_rad / curvature, curvature};
}

// The biarc whose two arcs have tangents of equal length.
std::array<Arc, 2> ArcPair(const Pose& from, const Pose& to) {
  const Vec2 chord = to.origin - from.origin;
  const double ahead = Dot(chord, from.forward + to.forward);
  const double spread = 2 * (1 - Dot(from.forward, to.forward)) * Dot(chord, chord);
  const double tangent_m =
      Dot(chord, chord) / std::max(1e-9, ahead + std::sqrt(std::max(0.0, ahead * ahead + spread)));
  const Vec2 joint = (from.origin + to.origin + (from.forward - to.forward) * tangent_m) / 2;
  const Arc first = ArcTo(from, joint);
  return {first, ArcTo(first.PoseAt(first.length_m), to.origin)};
}

// Along the circle through the node and its neighbours.
Pose TangentAt(const Road& road, std::size_t node) {
  const std::size_t last = road.segment_count();
  const std::size_t middle = std::clamp<std::size_t>(node, 1, last - 1);
  const Vec2 sum = road.direction(middle - 1) + road.direction(middle);
  const Vec2 chord = road.direction(node);
  if (Norm(sum) < 1e-3) return {road.nodes()[node], chord};
  const Vec2 tangent = Unit(sum);
  return {road.nodes()[node],
          node == middle ? tangent : chord * (2 * Dot(chord, tangent)) - tangent};
}

void FitArcs(const Road& road, std::size_t first, std::size_t last, std::vector<Arc>& arcs) {
  const std::array<Arc, 2> pair = ArcPair(TangentAt(road, first), TangentAt(road, last));
  bool fits = true;
  for (std::size_t node = first + 1; node < last; ++node) {
    const double along_m = road.along_m(node) - road.along_m(first);
    const Pose on_arcs = along_m < pair[0].length_m ? pair[0].PoseAt(along_m)
                                                    : pair[1].PoseAt(along_m - pair[0].length_m);
    fits = fits && Distance(on_arcs.origin, road.nodes()[node]) < kArcToleranceM;
  }
  if (!fits) {
    FitArcs(road, first, (first + last) / 2, arcs);
    FitArcs(road, (first + last) / 2, last, arcs);
    return;
  }
  for (const Arc& arc : pair) {
    if (!arcs.empty() && arcs.back().curvature == 0 && arc.curvature == 0) {
      arcs.back().length_m += arc.length_m;
    } else {
      arcs.push_back(arc);
    }
  }
}

}  // namespace

Pose Arc::PoseAt(double along_m) const {
  if (curvature == 0) return {start.ToWorld({along_m, 0}), start.forward};
  const double half_turn_rad = curvature * along_m / 2;
  return {start.ToWorld(Direction(half_turn_rad) * (2 * std::sin(half_turn_rad) / curvature)),
          Rotate(start.forward, Direction(2 * half_turn_rad))};
}

std::vector<Arc> ArcsOf(const Road& road) {
  const std::size_t segments = road.segment_count();
  if (segments == 1) return {{road.PoseAt(0), road.length_m()}};
  const std::size_t pairs = (segments + kNodesAnArcPair - 1) / kNodesAnArcPair;
  std::vector<Arc> arcs;
  for (std::size_t i = 0; i < pairs; ++i)
    FitArcs(road, i * segments / pairs, (i + 1) * segments / pairs, arcs);
  return arcs;
}

}  // namespace skidpad
