#include "skidpad/road/overlap.h"
#include "skidpad/sim/oracles/oracle.h"

namespace skidpad {

double GapToBoard(const Pose& car, const Footprint& body, const Board& board) {
  const Vec2 a = car.ToLocal(board.pose.ToWorld({0, -board.width_m / 2}));
  const Vec2 b = car.ToLocal(board.pose.ToWorld({0, board.width_m / 2}));
  const std::array<Vec2, 4> corners{{{-body.rear_m, -body.right_m},
                                     {body.front_m, -body.right_m},
                                     {body.front_m, body.left_m},
                                     {-body.rear_m, body.left_m}}};
  if (Box::Spanning(corners[0], corners[2]).Touches({a, a})) return 0;
  double gap_m = 1e9;
  for (std::size_t i = 0; i < 4; ++i) {
    const Vec2 from = corners[i];
    const Vec2 to = corners[(i + 1) % 4];
    if (SegmentsTouch(from, to, a, b)) return 0;
    gap_m = std::min({gap_m, DistanceToSegment(from, a, b), DistanceToSegment(a, from, to),
                      DistanceToSegment(b, from, to)});
  }
  return gap_m;
}

OracleKind CrashOracle() {
  return {kCrashed, "Crashes",
          [](const Course& course) -> Oracle {
            if (course.scene.boards.empty()) return {};
            return [course](const DriveSample& sample, Measures& measures) {
              double& gap_m = measures.try_emplace(kBoardGap, 1e9).first->second;
              for (const Board& board : course.scene.boards)
                gap_m = std::min(gap_m, GapToBoard(sample.state.pose, course.car.body, board));
              return gap_m == 0;
            };
          },
          [](Scene& scene, DriveSettings&) { scene.boards = {{scene.road->PoseAt(60, 8)}}; }};
}

}  // namespace skidpad
