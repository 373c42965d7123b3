#pragma once

#include "skidpad/base/rng.h"
#include "skidpad/sim/car.h"
#include "skidpad/sim/scenery.h"

namespace skidpad {

// A place to be in, and how a careful driver steers from there.
struct Lesson {
  Pose pose;
  double steer_rad = 0;
};

// A random world to learn in, without billboards: a two-lane road in the saloon, or
// DeepManeuver's track in its car.
class LessonWorld {
 public:
  explicit LessonWorld(Rng& rng);

  [[nodiscard]] const Scenery& scenery() const { return scenery_; }

  // Mostly near the lane's centre, and sometimes far off it, so that a network learns to recover.
  Lesson Draw(double look_ahead_m, Rng& rng) const;

 private:
  bool on_track_;
  Car car_;
  Scene scene_;
  Scenery scenery_;
};

}  // namespace skidpad
