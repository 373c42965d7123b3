#include "skidpad/methods/assessment/stopping/tracker.h"

namespace skidpad::assessment {

bool Tracker::See(std::span<const Area> boxes, double time_s) {
  // In its own sizes. A sign at the roadside crosses the frame quickly as it is passed.
  constexpr double kMostMove = 3;
  ++frame_;
  std::erase_if(tracks_, [&](const Track& track) {
    return frame_ - track.frame > 2 && (!track.confirmed || time_s - track.time_s > memory_s_);
  });
  for (const Area& box : boxes) {
    const auto track = std::ranges::find_if(tracks_, [&](const Track& one) {
      return one.frame < frame_ && Distance(one.box.centre(), box.centre()) <=
                                       2 * kMostMove * std::max(one.box.half().y, box.half().y);
    });
    if (track == tracks_.end()) {
      tracks_.push_back({box, frame_, time_s});
    } else {
      *track = {box, frame_, time_s, true};
    }
  }
  return std::ranges::any_of(tracks_, &Track::confirmed);
}

}  // namespace skidpad::assessment
