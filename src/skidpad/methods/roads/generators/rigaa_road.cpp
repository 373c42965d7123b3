#include "skidpad/methods/roads/generators/rigaa_road.h"

#include <algorithm>

#include "skidpad/road/features.h"
#include "skidpad/road/polyline.h"
#include "skidpad/road/spline.h"
#include "skidpad/road/validity.h"

namespace skidpad::rigaa {
namespace {

constexpr double kTurnRadiusM = 20;
constexpr double kHalfWidthM = 5;
constexpr double kBorderM = 4;

// As published: a bearing to the north loses a whole turn, and the error is corrected only once.
double BearingError(Vec2 towards, double yaw_rad) {
  double error = Angle(towards) - (towards.y > 0 ? 2 * kPi : 0) - yaw_rad;
  if (std::abs(error) > kPi) error -= std::copysign(2 * kPi, error);
  return std::clamp(error, -kPi, kPi);
}

}  // namespace

Piece RandomPiece(Rng& rng) {
  return {static_cast<Piece::Kind>(rng.Index(3)), kLeastLengthM + rng.Integer(0, kLengths - 1),
          kLeastAngleDeg + rng.Integer(0, kAngles - 1)};
}

std::vector<Vec2> Trace(const Pieces& pieces, double map_size_m) {
  const bool north = !pieces.empty() && pieces[0].kind == Piece::Kind::kLeft;
  Pose pose{{map_size_m / 2, map_size_m / 2}, {0, north ? 1.0 : -1.0}};
  std::vector<Vec2> points{pose.origin};
  const auto on_map = [&](double left_m) {
    const Interval inside{kBorderM, map_size_m - kBorderM};
    const Vec2 edge = pose.ToWorld({0, left_m});
    return inside.Contains(edge.x) && inside.Contains(edge.y);
  };
  for (const Piece& piece : pieces) {
    if (piece.kind == Piece::Kind::kStraight) {
      pose.origin = pose.ToWorld({static_cast<double>(piece.length_m), 0});
    } else {
      const double side = piece.kind == Piece::Kind::kLeft ? 1 : -1;
      const Vec2 turn = Direction(side * Radians(piece.angle_deg));
      pose = {pose.ToWorld(Vec2{turn.y, 1 - turn.x} * (side * kTurnRadiusM)),
              Rotate(pose.forward, turn)};
    }
    if (!on_map(kHalfWidthM) || !on_map(-kHalfWidthM)) break;
    points.push_back(pose.origin);
  }
  return points;
}

std::optional<std::vector<Vec2>> Waypoints(const Pieces& pieces, double map_size_m) {
  std::vector<Vec2> points = Trace(pieces, map_size_m);
  points.pop_back();
  if (points.size() < 2) return std::nullopt;
  const int steps = std::max(static_cast<int>(PolylineLength(points) / 5), 20);
  points = SampleSpline(points, steps, 1000, Rules::kDefault);
  if (BoundsOf(points).low.x <= 0 || CrossesItself(points) ||
      MaxCurvature(Road(points).nodes(), Rules::kSbft) * kMinRadiusM > 1)
    return std::nullopt;
  return points;
}

double SurrogateScore(const std::vector<Vec2>& waypoints) {
  constexpr double kStepS = 0.7;
  constexpr std::ptrdiff_t kWindow = 10;
  std::vector<Vec2> path{waypoints.front()};
  std::vector<double> strays_m;
  double yaw_rad = 0;
  double speed_mps = 15;
  // The bound ends a car that circles for ever.
  for (auto nearest = waypoints.begin(); path.size() < 2 * waypoints.size();) {
    nearest =
        std::ranges::min_element(nearest, nearest + std::min(kWindow, waypoints.end() - nearest),
                                 {}, [&](Vec2 point) { return Distance(point, path.back()); });
    strays_m.push_back(Distance(*nearest, path.back()));
    if (waypoints.end() - nearest <= 4) break;
    const double yaw_rate = BearingError(nearest[1] - path.back(), yaw_rad);
    yaw_rad += yaw_rate * kStepS;
    path.push_back(path.back() + Direction(yaw_rad) * (speed_mps * kStepS));
    speed_mps += 0.1 * kStepS;
  }
  if (strays_m.size() < 8) return 0;
  const double score = *std::max_element(strays_m.begin() + 6, strays_m.end() - 1);
  return CrossesItself(path) ? std::min(score, 3.0) : score;
}

}  // namespace skidpad::rigaa
