#include "skidpad/road/run_out.h"

namespace skidpad {
namespace {

constexpr double kStepM = 2;
constexpr std::size_t kFullSteps = 60;
constexpr std::size_t kLeastSteps = 18;

// Bends by up to a right angle, and then runs straight.
std::vector<Vec2> Continuation(const Road& road, double curvature, std::size_t steps) {
  std::vector<Vec2> points(steps);
  Pose pose = road.PoseAt(road.length_m());
  const Vec2 turn = Direction(curvature * kStepM);
  for (std::size_t i = 0; i < steps; ++i) {
    if (static_cast<double>(i) * kStepM * std::abs(curvature) < kPi / 2)
      pose.forward = Rotate(pose.forward, turn);
    points[i] = pose.origin = pose.ToWorld({kStepM, 0});
  }
  return points;
}

std::size_t ClearSteps(const Road& road, double width_m, std::span<const Vec2> points) {
  const double clearance_m = width_m + 1;
  for (std::size_t step = 0; step < points.size(); ++step) {
    const double along_m = road.length_m() + static_cast<double>(step) * kStepM;
    bool blocked = false;
    road.segment_boxes().ForEachTouching(
        Box::Around(points[step], clearance_m), [&](std::size_t i) {
          blocked = blocked || (along_m - road.along_m(i) > 2 * clearance_m &&
                                Distance(road.nodes()[i], points[step]) < clearance_m);
        });
    if (blocked) return step;
  }
  return points.size();
}

}  // namespace

std::vector<Vec2> RunOut(const Road& road, double width_m) {
  std::vector<Vec2> best;
  std::size_t best_steps = 0;
  for (const double curvature : {0.0, 1 / 80.0, -1 / 80.0, 1 / 40.0, -1 / 40.0}) {
    std::vector<Vec2> points = Continuation(road, curvature, kFullSteps);
    const std::size_t steps = ClearSteps(road, width_m, points);
    if (best.empty() || steps >= kLeastSteps) {
      best = std::move(points);
      best_steps = steps;
    }
    if (best_steps >= kLeastSteps) break;
  }
  best.resize(std::max(best_steps, kLeastSteps));
  return best;
}

bool HasClearRunOut(const Road& road, double width_m) {
  return ClearSteps(road, width_m, Continuation(road, 0, kLeastSteps)) == kLeastSteps;
}

}  // namespace skidpad
