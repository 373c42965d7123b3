#include "skidpad/methods/roads/shapes.h"

#include <algorithm>

namespace skidpad {

RoadShape::RoadShape(const Road& road, double along_m) {
  const Pose place = road.PoseAt(along_m);
  double from_place_m = -30;
  for (Vec2& point : points_) {
    point = place.ToLocal(road.PoseAt(along_m + from_place_m).origin);
    from_place_m += 5;
  }
}

double RoadShape::DistanceM(const RoadShape& other) const {
  double most_m = 0;
  for (std::size_t i = 0; i < points_.size(); ++i)
    most_m = std::max(most_m, Distance(points_[i], other.points_[i]));
  return most_m;
}

bool DistinctShapes::Offer(const RoadShape& shape) {
  const bool is_new = std::ranges::all_of(
      kept_, [&](const RoadShape& known) { return known.DistanceM(shape) >= kApartM; });
  if (is_new) kept_.push_back(shape);
  return is_new;
}

}  // namespace skidpad
