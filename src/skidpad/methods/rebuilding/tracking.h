#pragma once

#include "skidpad/methods/rebuilding/alignment.h"
#include "skidpad/methods/rebuilding/footage.h"

namespace skidpad::rebuilding {

// By a coarse search. Without a step, the ground is taken to be as far as the sky.
double FindTurn(const FramePair& pair, const Rig& rig, std::optional<double> step_m);

// The motion that fits best, with about this step.
Motion FindMotion(const FramePair& pair, const Rig& rig, double expected_step_m);

struct Move {
  Motion motion;
  double misfit = 0;
};

// From each frame of the clip to the next.
std::vector<Move> Track(const Footage& footage, Clip clip, const Rig& rig, double bonnet);

}  // namespace skidpad::rebuilding
