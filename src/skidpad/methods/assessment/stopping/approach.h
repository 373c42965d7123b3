#pragma once

#include "skidpad/methods/assessment/boxes.h"
#include "skidpad/methods/assessment/stopping/junction.h"

namespace skidpad::assessment {

// What looks for stop signs, from the car.
struct Lookout {
  Camera camera;
  double rate_hz = 10;
  std::function<std::vector<Detection>(DriveLoop&)> look;
};

// It finds the sign whenever that is in the camera's view, and nothing else.
Lookout PerfectLookout(const Junction& junction, const Camera& camera, double rate_hz);

struct Approach {
  struct Sight {
    std::vector<Detection> signs;
    bool brakes = false;
  };

  Drive drive;                // Its end is empty if the car stands.
  std::vector<Sight> sights;  // At each sample but the last.
  StopMeasures measures;
};

// A careful driver steers and holds the speed, and brakes while the tracker believes in a sign.
Approach DriveUpTo(const Junction& junction, const Lookout& lookout, const Braking& braking);

}  // namespace skidpad::assessment
