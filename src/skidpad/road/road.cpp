#include "skidpad/road/road.h"

#include <algorithm>

#include "skidpad/road/spline.h"

namespace skidpad {
namespace {

constexpr Interval kCoordinatesM{-kMaxCoordinateM, kMaxCoordinateM};
constexpr int kMinSteps = 20;
constexpr double kNodesPerMetre = 1000;  // Nodes are rounded to millimetres.

void CheckPoints(std::span<const Vec2> points) {
  if (points.size() < 2) {
    throw UnbuildableRoad("A road needs at least 2 points, and this has {}.", points.size());
  }
  if (points.size() > kMaxRoadPoints) {
    throw UnbuildableRoad("The road has {} points; the limit is {}.", points.size(),
                          kMaxRoadPoints);
  }
  for (std::size_t i = 0; i < points.size(); ++i) {
    const Vec2 point = points[i];
    if (!kCoordinatesM.Contains(point.x) || !kCoordinatesM.Contains(point.y)) {
      throw UnbuildableRoad("Point {} is ({}, {}); coordinates must be within {} m of the origin.",
                            i + 1, point.x, point.y, kMaxCoordinateM);
    }
    if (i > 0 && Distance(point, points[i - 1]) < 1e-9) {
      throw UnbuildableRoad("Points {} and {} are both ({}, {}); neighbours must differ.", i, i + 1,
                            point.x, point.y);
    }
  }
}

void CheckLength(double length_m) {
  if (!(length_m <= kMaxRoadLengthM)) {
    throw UnbuildableRoad("The road is {:.0f} m long; the limit is {} m.", length_m,
                          kMaxRoadLengthM);
  }
}

}  // namespace

Road::Road(std::vector<Vec2> points, Rules rules) : points_(std::move(points)), rules_(rules) {
  CheckPoints(points_);
  const double chords_m = PolylineLength(points_);
  CheckLength(chords_m);
  nodes_ =
      SampleSpline(points_, std::max(kMinSteps, static_cast<int>(chords_m)), kNodesPerMetre, rules);

  directions_.resize(nodes_.size());
  along_m_.resize(nodes_.size());
  for (std::size_t i = 0; i < segment_count(); ++i) {
    const Vec2 chord = nodes_[i + 1] - nodes_[i];
    const double chord_m = Norm(chord);
    if (chord_m == 0) {
      throw UnbuildableRoad("The road stands still at ({}, {}): it is tiny, or doubles back.",
                            nodes_[i].x, nodes_[i].y);
    }
    directions_[i] = directions_[i + 1] = chord / chord_m;
    along_m_[i + 1] = along_m_[i] + chord_m;
  }
  CheckLength(length_m());  // A spline can swing far wider than its points.
  segments_per_m_ = static_cast<double>(segment_count()) / length_m();
  segment_boxes_ = BoxTree(segment_count(),
                           [&](std::size_t i) { return Box::Spanning(nodes_[i], nodes_[i + 1]); });
}

std::size_t Road::SearchForSegment(double along_m, std::size_t guess) const {
  const std::size_t next = along_m < along_m_[guess] ? guess - 1 : guess + 1;
  if (along_m_[next] <= along_m && along_m < along_m_[next + 1]) return next;
  const auto after = std::upper_bound(along_m_.begin() + 1, along_m_.end() - 1, along_m);
  return static_cast<std::size_t>(after - along_m_.begin()) - 1;
}

Pose Road::PoseAt(double along_m, double left_m) const {
  const std::size_t i = SegmentAt(along_m);
  return {Beside(i, left_m) + directions_[i] * (along_m - along_m_[i]), directions_[i]};
}

std::vector<Pose> Road::EveryMetre() const {
  std::vector<Pose> poses(static_cast<std::size_t>(length_m()) + 1);
  std::size_t i = 0;
  for (std::size_t metre = 0; metre < poses.size(); ++metre) {
    const auto along_m = static_cast<double>(metre);
    while (i + 1 < segment_count() && along_m >= along_m_[i + 1]) ++i;
    poses[metre] = {nodes_[i] + directions_[i] * (along_m - along_m_[i]), directions_[i]};
  }
  return poses;
}

double Road::CurvatureAt(double along_m, double reach_m) const {
  const std::size_t first = SegmentAt(along_m - reach_m);
  const std::size_t last = SegmentAt(along_m + reach_m);
  if (first == last) return 0;
  const Vec2 from = directions_[first];
  const Vec2 to = directions_[last];
  const double between_middles_m =
      (along_m_[last] + along_m_[last + 1] - along_m_[first] - along_m_[first + 1]) / 2;
  return std::atan2(Cross(from, to), Dot(from, to)) / between_middles_m;
}

bool IsPlainlyBuildable(std::span<const Vec2> points) {
  if (points.size() < 5 || points.size() > kMaxRoadPoints) return false;
  double longest_m2 = 0;
  for (std::size_t i = 2; i < points.size(); ++i) {
    const Vec2 chord = points[i] - points[i - 1];
    const Vec2 change = chord - (points[i - 1] - points[i - 2]);
    const double chord_m2 = Dot(chord, chord);
    const bool is_gentle = chord_m2 > 0.25 && Dot(change, change) < chord_m2 / 16;
    if (!is_gentle) return false;
    longest_m2 = std::max(longest_m2, chord_m2);
  }
  return Norm(points[0]) + kMaxRoadLengthM < kMaxCoordinateM &&
         2 * std::sqrt(longest_m2) * static_cast<double>(points.size()) < kMaxRoadLengthM;
}

Vec2 NearestOnPolyline(std::span<const Vec2> line, Vec2 point) {
  Vec2 nearest = line.front();
  for (std::size_t i = 0; i + 1 < line.size(); ++i) {
    const Vec2 foot = NearestOnSegment(point, line[i], line[i + 1]);
    if (Dot(point - foot, point - foot) < Dot(point - nearest, point - nearest)) nearest = foot;
  }
  return nearest;
}

}  // namespace skidpad
