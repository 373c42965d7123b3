#pragma once

#include <optional>
#include <string>
#include <vector>

#include "skidpad/base/geometry.h"
#include "skidpad/base/image.h"

namespace skidpad {

// Everything needed to show one case to a person, as data. report/ draws it.
struct Exhibit {
  // A line seen from above, in metres. Strokes are drawn in order.
  struct Stroke {
    enum class Role {
      kRoad,
      kLane,
      kMarking,
      kTrajectory,
      kCleanPath,
      kCollectionPath,
      kObstacle,
      kWaypoint
    };
    Role role;
    double width_m;
    std::vector<Vec2> points;
  };

  // Values against time in seconds. The first line is the subject's, and any other is for
  // comparison.
  struct Plot {
    struct Line {
      std::string label;
      std::vector<Vec2> points;
    };
    std::string title;
    std::vector<Line> lines;
    std::optional<Interval> allowed;
  };

  struct Moment {
    double time_s;
    Pose pose;
    std::string caption;
    std::string jpeg;
  };

  std::vector<Stroke> strokes;
  Image picture;           // What the case adds to the world, such as a billboard's patch.
  std::vector<Vec2> body;  // The car's outline, in its own frame.
  std::vector<Plot> plots;
  std::vector<Moment> moments;
  std::size_t moments_after_opening = 0;  // The replay opens this far from its end.
  PixelWindow frame;
  PixelWindow read;      // The part of the frame that the subject looks at.
  bool decoded = false;  // Whether the moments show its path or mask.
  bool matches = true;   // Whether running the case again gave its recorded outcome.
};

}  // namespace skidpad
