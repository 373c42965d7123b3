#include "skidpad/methods/rebuilding/tracking.h"

#include <Eigen/Cholesky>

#include "skidpad/methods/rebuilding/odometer.h"

namespace skidpad::rebuilding {

double FindTurn(const FramePair& pair, const Rig& rig, std::optional<double> step_m) {
  const double pixel_rad = 1 / (pair.earlier[2].scale.x * std::exp(rig[kLogFocal]));
  // No car turns on a radius of less than twice its camera's height.
  const double most_rad =
      std::min(Radians(32), step_m ? *step_m / (2 * std::exp(rig[kLogHeight])) : Radians(12));
  const int most = 1 + static_cast<int>(most_rad / pixel_rad);
  std::pair best{2.0, 0.0};
  for (int i = -most; i <= most; ++i) {
    const Motion motion{{step_m.value_or(0), i * pixel_rad, 0, 0, 0}};
    best = std::min(best, {pair.Misfit(rig, motion, 2), motion[kTurn]});
  }
  return best.second;
}

Motion FindMotion(const FramePair& pair, const Rig& rig, double expected_step_m) {
  Motion motion{{expected_step_m, FindTurn(pair, rig, expected_step_m), 0, 0, 0}};
  for (const int level : {2, 2, 2, 1, 1, 1, 1, 0, 0, 0}) {
    const auto [curvature, slope] = pair.Linearise(rig, motion, level, expected_step_m);
    motion -= curvature.bottomRightCorner<kMotionKeys, kMotionKeys>().ldlt().solve(slope.tail<kMotionKeys>());
  }
  return motion;
}

std::vector<Move> Track(const Footage& footage, Clip clip, const Rig& rig, double bonnet) {
  constexpr std::ptrdiff_t kNeighbours = 5;
  std::vector<Pyramid> frames;
  for (std::size_t i = clip.first; i < clip.end; ++i) frames.push_back(PyramidOf(footage.Load(i)));
  const std::ptrdiff_t count = std::ssize(frames) - 1;
  const auto pair_at = [&](std::ptrdiff_t i) { return FramePair{frames[i], frames[i + 1], bonnet}; };
  std::vector<StepScores> scores;
  for (std::ptrdiff_t i = 0; i < count && !footage.StepAfterM(clip.first); ++i)
    scores.push_back(ScoreSteps(pair_at(i), rig, FindTurn(pair_at(i), rig, std::nullopt)));
  const auto expected_step_m = [&](std::ptrdiff_t i) {
    if (scores.empty()) return footage.StepAfterM(clip.first + i).value_or(0);
    if (pair_at(i).AreAlike()) return 0.0;
    // Between two dashes a smooth road looks the same at any speed, so the neighbours have a say.
    StepScores pooled = 2 * kNeighbours * scores[i];
    for (auto j = std::max(i - kNeighbours, std::ptrdiff_t{0}); j < std::min(i + kNeighbours + 1, count); ++j) {
      if (!pair_at(j).AreAlike()) pooled += scores[j];
    }
    return BestStepM(pooled, rig);
  };

  std::vector<Move> moves;
  for (std::ptrdiff_t i = 0; i < count; ++i) {
    const Motion motion = FindMotion(pair_at(i), rig, expected_step_m(i));
    moves.push_back({motion, pair_at(i).Misfit(rig, motion, 2)});
  }
  return moves;
}

}  // namespace skidpad::rebuilding
