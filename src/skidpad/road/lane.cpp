#include "skidpad/road/lane.h"

#include <algorithm>

namespace skidpad {
namespace {

// One edge's term in Green's formula for the area that an anticlockwise polygon shares with the
// body. Coordinates are in the body's frame.
double AreaTerm(Vec2 from, Vec2 to, const Footprint& body) {
  const double x0 = std::clamp(from.x, -body.rear_m, body.front_m);
  const double x1 = std::clamp(to.x, -body.rear_m, body.front_m);
  if (x0 == x1) return 0;
  const double slope = (to.y - from.y) / (to.x - from.x);
  // Heights above the body's right side.
  const double y0 = from.y + slope * (x0 - from.x) + body.right_m;
  const double y1 = from.y + slope * (x1 - from.x) + body.right_m;
  const double width = body.left_m + body.right_m;
  const double clamped0 = std::clamp(y0, 0.0, width);
  const double clamped1 = std::clamp(y1, 0.0, width);
  double mean_height = (clamped0 + clamped1) / 2;
  if (clamped0 != clamped1 && (clamped0 != y0 || clamped1 != y1)) {
    const double above = std::max(y1 - width, 0.0) - std::max(y0 - width, 0.0);
    mean_height = ((clamped1 - clamped0) * mean_height + above * width) / (y1 - y0);
  }
  return (x0 - x1) * mean_height;
}

}  // namespace

Lane::Lane(const Road& road, const RoadLayout& layout)
    : road_(&road),
      centre_left_m_(layout.lane_centre_left_m()),
      half_width_m_(layout.lane_width_m / 2) {}

double Lane::ShareOutside(const Pose& pose, const Footprint& body, std::size_t near) const {
  const auto right = [&](std::size_t i) {
    return pose.ToLocal(road_->Beside(i, centre_left_m_ - half_width_m_));
  };
  const auto left = [&](std::size_t i) {
    return pose.ToLocal(road_->Beside(i, centre_left_m_ + half_width_m_));
  };
  const auto area_inside = [&](std::size_t first, std::size_t end) {
    Vec2 on_right = right(first);
    Vec2 on_left = left(first);
    double area = AreaTerm(on_left, on_right, body);
    for (std::size_t i = first + 1; i <= end; ++i) {
      const Vec2 next_right = right(i);
      const Vec2 next_left = left(i);
      area += AreaTerm(on_right, next_right, body) + AreaTerm(next_left, on_left, body);
      on_right = next_right;
      on_left = next_left;
    }
    return area + AreaTerm(on_right, on_left, body);
  };

  const double radius_m =
      Norm({std::max(body.front_m, body.rear_m), std::max(body.left_m, body.right_m)});
  double area = 0;
  if (road_->rules() == Rules::kSbft) {
    const double reach_m = radius_m + std::abs(centre_left_m_) + half_width_m_;
    std::size_t first = 0;
    std::size_t end = 0;
    road_->segment_boxes().ForEachTouching(Box::Around(pose.origin, reach_m), [&](std::size_t i) {
      if (i != end) {
        area += area_inside(first, end);
        first = i;
      }
      end = i + 1;
    });
    area += area_inside(first, end);
  } else {
    // On the inside of a bend, the body spans more of the centre line than its own length.
    const double reach_m = 2 * radius_m;
    std::size_t first = near;
    std::size_t end = near + 1;
    while (first > 0 && road_->along_m(near) - road_->along_m(first) < reach_m) --first;
    while (end < road_->segment_count() && road_->along_m(end) - road_->along_m(near + 1) < reach_m)
      ++end;
    area = area_inside(first, end);
  }
  const double share = 1 - area / ((body.front_m + body.rear_m) * (body.left_m + body.right_m));
  return share < 1e-9 ? 0 : std::min(share, 1.0);
}

double Lane::DistanceInside(Vec2 point, std::size_t near) const {
  const auto distance_to = [&](std::size_t i) {
    const std::array ends{road_->Beside(i, centre_left_m_), road_->Beside(i + 1, centre_left_m_)};
    return Distance(point, NearestOnPolyline(ends, point));
  };
  double least_m = distance_to(near);
  if (road_->rules() == Rules::kSbft) {
    road_->segment_boxes().ForEachTouching(
        Box::Around(point, least_m + std::abs(centre_left_m_)),
        [&](std::size_t i) { least_m = std::min(least_m, distance_to(i)); });
  }
  return half_width_m_ - least_m;
}

double Lane::Margin(const Pose& pose, const Footprint& body, const RoadPlace& place) const {
  // In a bend the ends reach furthest outwards and the middle furthest inwards.
  const auto margin_at = [&](const RoadPlace& on_axis) {
    const double aligned = std::abs(Dot(pose.forward, road_->direction(on_axis.segment)));
    const double offset_m = on_axis.left_m - centre_left_m_;
    return half_width_m_ -
           std::max(offset_m + body.left_m * aligned, body.right_m * aligned - offset_m);
  };
  const RoadPlace front = road_->Locate(pose.ToWorld({body.front_m, 0}), place.segment + 2);
  const RoadPlace rear =
      road_->Locate(pose.ToWorld({-body.rear_m, 0}), std::max<std::size_t>(place.segment, 2) - 2);
  return std::min({margin_at(place), margin_at(front), margin_at(rear)});
}

}  // namespace skidpad
