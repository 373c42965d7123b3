#include "skidpad/methods/rebuilding/tracking.h"

#include <Eigen/Cholesky>

#include "skidpad/methods/rebuilding/odometer.h"
#include "skidpad/stats/summary.h"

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
    motion -= curvature.bottomRightCorner<kMotionKeys, kMotionKeys>().ldlt().solve(
        slope.tail<kMotionKeys>());
  }
  return motion;
}

namespace {

// Between two dashes a smooth road looks the same at any speed, so the neighbours have a say.
std::vector<double> StepsSeenM(std::span<const FramePair> pairs, const Rig& rig) {
  const auto around = [](const auto& items, std::size_t i) {
    constexpr std::size_t kReach = 5;
    const std::size_t first = i - std::min(i, kReach);
    return std::span(items).subspan(first, std::min(i + kReach + 1, items.size()) - first);
  };
  std::vector<StepScores> scores(pairs.size(), StepScores::Zero());
  for (std::size_t i = 0; i < pairs.size(); ++i) {
    if (pairs[i].AreAlike()) continue;
    scores[i] = ScoreSteps(pairs[i], rig, FindTurn(pairs[i], rig, std::nullopt));
    scores[i] /= std::sqrt(scores[i].abs().maxCoeff() + 1);
  }
  std::vector<double> best_m(pairs.size());
  for (std::size_t i = 0; i < pairs.size(); ++i) {
    StepScores pooled = 5 * scores[i];
    for (const StepScores& other : around(scores, i)) pooled += other;
    best_m[i] = BestStepM(pooled, rig);
  }
  std::vector<double> steps_m(pairs.size());
  for (std::size_t i = 0; i < pairs.size(); ++i) {
    const double usual_m = Quantile(Column(around(best_m, i), std::identity()), 0.5);
    // Compression changes the picture now and then, even of a car that stands.
    const bool stands = pairs[i].AreAlike() ||
                        (i > 0 && i + 1 < pairs.size() && pairs[i - 1].AreAlike() &&
                         pairs[i + 1].AreAlike() && pairs[i].Misfit(rig, Motion::Zero(), 1) < 0.02);
    if (!stands) steps_m[i] = best_m[i] < 0.6 * usual_m ? usual_m : best_m[i];
  }
  return steps_m;
}

}  // namespace

std::vector<Move> Track(const Footage& footage, Clip clip, const Rig& rig, double bonnet) {
  std::vector<Pyramid> frames;
  for (std::size_t i = clip.first; i < clip.end; ++i) frames.push_back(PyramidOf(footage.Load(i)));
  std::vector<FramePair> pairs;
  for (std::size_t i = 0; i + 1 < frames.size(); ++i)
    pairs.push_back({frames[i], frames[i + 1], bonnet});
  const std::vector<double> seen_m =
      footage.StepAfterM(clip.first) ? std::vector<double>(pairs.size()) : StepsSeenM(pairs, rig);
  std::vector<Move> moves;
  for (std::size_t i = 0; i < pairs.size(); ++i) {
    const Motion motion =
        FindMotion(pairs[i], rig, footage.StepAfterM(clip.first + i).value_or(seen_m[i]));
    moves.push_back({motion, pairs[i].Misfit(rig, motion, 2)});
  }
  return moves;
}

}  // namespace skidpad::rebuilding
