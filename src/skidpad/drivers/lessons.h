#pragma once

#include <functional>

#include "skidpad/drivers/domain.h"
#include "skidpad/sim/viewer.h"

namespace skidpad {

// A place to be in, and how a careful driver steers from there.
struct Lesson {
  Pose pose;
  double steer_rad = 0;
};

// A stretch of road to learn on.
class LessonWorld {
 public:
  LessonWorld(Scene scene, CarKind car, Interval along_m = {0, kMaxRoadLengthM});

  [[nodiscard]] const Viewer& viewer() const { return viewer_; }

  // Mostly near the lane's centre, and sometimes far off it, so that a network learns to recover.
  Lesson Draw(double look_ahead_m, Rng& rng) const;

  // Lessons then come from the lane's centre, or from a side camera this far from it.
  std::optional<double> side_camera_m;

 private:
  Car car_;
  Scene scene_;
  Viewer viewer_;
  Interval along_m_;
};

// Draws a world. Threads call it at the same time.
using Curriculum = std::function<LessonWorld(Rng&)>;

// What the bundled networks learn from: two-lane roads in the saloon and DeepManeuver's track in
// its car, in any weather and without billboards.
LessonWorld BundledLessons(Rng& rng);

// What the SBFT competition's network learnt from: a car in the middle of its lane by day, with a
// camera 0.3 m to each side.
LessonWorld MidLaneLessons(Rng& rng);

// A random road of the domain in its weather, with more than its share of tight bends.
Scene LessonScene(const Domain& domain, Rng& rng);

// How far ahead a teacher should aim for this view: about where its sight of the road begins.
double TeachersLookAheadM(const View& view, const Domain& domain);

}  // namespace skidpad
