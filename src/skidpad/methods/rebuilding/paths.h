#pragma once

#include "skidpad/methods/rebuilding/calibration.h"

namespace skidpad::rebuilding {

using Progress = std::function<void(double share_done)>;

// The way that the camera took through unbroken frames, in coordinates of its own.
struct Path {
  struct Stop {
    std::size_t frame = 0;  // Of the footage.
    Pose pose;              // The camera's place, and the car's heading.
    double driven_m = 0;
    bool road_is_wider = false;  // Than it is elsewhere, as on a bridge or at a lay-by.
  };
  std::vector<Stop> stops;
  std::optional<double> lap_m;  // If it comes round to its start.

  void Scale(double factor);
};

// Splits the clips further where the picture stands or jumps.
std::vector<Path> FindPaths(Footage& footage, std::span<const Clip> clips,
                            const Calibration& calibration, int threads, const Progress& progress);

// How far to the side of the paths their frames can be warped.
double TrustedM(const Footage& footage, std::span<const Path> paths, const Calibration& calibration,
                int threads);

}  // namespace skidpad::rebuilding
