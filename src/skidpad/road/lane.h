#pragma once

#include <array>
#include <string_view>
#include <vector>

#include "skidpad/road/road.h"

namespace skidpad {

enum class Side { kRight, kLeft };
inline constexpr std::array<std::string_view, 2> kSideNames{"right", "left"};

// All but kNone have white lines at the road's edges; the name is that of the centre line.
enum class Markings { kSolidYellow, kSolidWhite, kDashedWhite, kEdgesOnly, kNone };
inline constexpr std::array<std::string_view, 5> kMarkingsNames{
    "solid-yellow", "solid-white", "dashed-white", "edges-only", "none"};

// A road's cross-section. The default is the SBFT competition's.
struct RoadLayout {
  double width_m = 8;
  // A lane of at most half the road lies beside the centre line. A wider one is centred on it.
  double lane_width_m = 4;
  Side driving_side = Side::kRight;
  Markings markings = Markings::kSolidYellow;

  [[nodiscard]] double lane_centre_left_m() const {
    if (lane_width_m > width_m / 2) return 0;
    return driving_side == Side::kLeft ? lane_width_m / 2 : -lane_width_m / 2;
  }
};

// DeepManeuver's test track, driven down the middle.
inline constexpr RoadLayout kTrackLayout{12, 12, Side::kRight, Markings::kEdgesOnly};

// How far a rectangle reaches from its pose.
struct Footprint {
  double front_m = 0;
  double rear_m = 0;
  double left_m = 0;
  double right_m = 0;
};

// The strip that a car must stay in. The road must outlive it.
class Lane {
 public:
  Lane(const Road& road, const RoadLayout& layout);

  // The share of the rectangle's area that is outside the lane. `near` is a segment beside it.
  // Under the SBFT rules any part of the lane counts; otherwise only the stretch around `near`.
  [[nodiscard]] double ShareOutside(const Pose& pose, const Footprint& body,
                                    std::size_t near) const;

  // Half the lane's width, less the distance to its centre line: the competition's `oob_distance`.
  [[nodiscard]] double DistanceInside(Vec2 point, std::size_t near) const;

  // How far the body's outermost point is inside the lane's edge; negative outside.
  [[nodiscard]] double Margin(const Pose& pose, const Footprint& body,
                              const RoadPlace& place) const;

 private:
  const Road* road_;
  double centre_left_m_;
  double half_width_m_;
};

}  // namespace skidpad
