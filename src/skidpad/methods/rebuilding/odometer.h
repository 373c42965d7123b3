#pragma once

#include "skidpad/methods/rebuilding/alignment.h"

namespace skidpad::rebuilding {

// For footage without a speed: how well each length of step lines up what crosses the road, such
// as grain and the ends of dashes. Solid lines, which fit any step, play no part.
using StepScores = Eigen::Array<double, 81, 1>;
StepScores ScoreSteps(const FramePair& pair, const Rig& rig, double turn_rad);

double BestStepM(const StepScores& scores, const Rig& rig);

}  // namespace skidpad::rebuilding
