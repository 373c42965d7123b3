#pragma once

#include <span>
#include <vector>

#include "skidpad/methods/assessment/picture.h"

namespace skidpad::assessment {

// Believes in a sign once it is found at about one place in two of three frames in a row, and
// forgets it when it has not been found there for a while.
class Tracker {
 public:
  explicit Tracker(double memory_s) : memory_s_(memory_s) {}

  // Takes the next frame's boxes, and says whether any sign is believed in.
  bool See(std::span<const Area> boxes, double time_s);

 private:
  struct Track {
    Area box;
    int frame;  // Of the last sight, like `time_s`.
    double time_s;
    bool confirmed = false;
  };

  double memory_s_;
  int frame_ = 0;
  std::vector<Track> tracks_;
};

}  // namespace skidpad::assessment
