#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "skidpad/base/error.h"
#include "skidpad/base/geometry.h"
#include "skidpad/road/box_tree.h"
#include "skidpad/road/rules.h"

namespace skidpad {

inline constexpr std::size_t kMaxRoadPoints = 200'000;
inline constexpr double kMaxRoadLengthM = 100'000;
inline constexpr double kMaxCoordinateM = 1e7;

// The points describe no curve at all. Like any invalid road, that is a result.
class UnbuildableRoad : public InputError {
 public:
  using InputError::InputError;
};

// Where a point lies, relative to the centre line.
struct RoadPlace {
  std::size_t segment = 0;
  double along_m = 0;  // Below 0 or above the length when the point is beyond an end.
  double left_m = 0;
};

// A flat road's centre line: nodes about 1 m apart on the spline through the given points.
// Segment i runs from node i to node i + 1. Immutable, so threads can share it.
class Road {
 public:
  // Throws UnbuildableRoad.
  explicit Road(std::vector<Vec2> points, Rules rules = Rules::kDefault);

  [[nodiscard]] const std::vector<Vec2>& points() const { return points_; }
  [[nodiscard]] std::span<const Vec2> nodes() const { return nodes_; }
  [[nodiscard]] Rules rules() const { return rules_; }
  [[nodiscard]] std::size_t segment_count() const { return nodes_.size() - 1; }
  [[nodiscard]] double length_m() const { return along_m_.back(); }
  [[nodiscard]] double along_m(std::size_t node) const { return along_m_[node]; }
  // A unit vector to the next node. The last node repeats the one before.
  [[nodiscard]] Vec2 direction(std::size_t node) const { return directions_[node]; }
  [[nodiscard]] Vec2 Beside(std::size_t node, double left_m) const {
    return nodes_[node] + LeftOf(directions_[node]) * left_m;
  }
  // Boxes around the centre line's segments.
  [[nodiscard]] const BoxTree& segment_boxes() const { return segment_boxes_; }

  [[nodiscard]] std::size_t SegmentAt(double along_m) const {
    if (along_m < 0) return 0;
    if (!(along_m < length_m())) return segment_count() - 1;
    // Nodes lie nearly evenly, so the guess is mostly right.
    const auto guess = std::min(
        static_cast<std::size_t>(static_cast<int>(along_m * segments_per_m_)), segment_count() - 1);
    return along_m_[guess] <= along_m && along_m < along_m_[guess + 1]
               ? guess
               : SearchForSegment(along_m, guess);
  }
  // Continues straight beyond both ends.
  [[nodiscard]] Pose PoseAt(double along_m, double left_m = 0) const;
  // PoseAt(0), PoseAt(1) and so on, up to the length.
  [[nodiscard]] std::vector<Pose> EveryMetre() const;
  // The mean over `along_m` plus and minus `reach_m`, in 1/m; positive in left bends.
  [[nodiscard]] double CurvatureAt(double along_m, double reach_m) const;

  // Walks from segment `near` to the segment beside `point`, so it stays on the stretch being
  // driven where the road passes close to itself.
  [[nodiscard]] RoadPlace Locate(Vec2 point, std::size_t near) const {
    const auto past = [&](std::size_t node) {
      return Dot(point - nodes_[node], directions_[node]);
    };
    std::size_t i = std::min(near, segment_count() - 1);
    while (i + 1 < segment_count() && past(i + 1) >= 0) ++i;
    while (i > 0 && past(i) < 0) --i;
    return {i, along_m_[i] + past(i), Cross(directions_[i], point - nodes_[i])};
  }

 private:
  [[nodiscard]] std::size_t SearchForSegment(double along_m, std::size_t guess) const;

  std::vector<Vec2> points_;
  Rules rules_;
  std::vector<Vec2> nodes_;
  std::vector<Vec2> directions_;
  std::vector<double> along_m_;
  double segments_per_m_ = 0;
  BoxTree segment_boxes_;
};

// A quick proof that the points make a road of over 1 m: they are evenly spaced and turn gently, so
// their spline stays near them. False says nothing.
bool IsPlainlyBuildable(std::span<const Vec2> points);

// The point of the polyline `line` that is nearest to `point`.
Vec2 NearestOnPolyline(std::span<const Vec2> line, Vec2 point);

}  // namespace skidpad
