#include "skidpad/methods/rebuilding/odometer.h"

#include <Eigen/Geometry>

namespace skidpad::rebuilding {
namespace {

// In heights of the camera.
constexpr double kCell = 0.05;
constexpr double kBand = 0.25;
constexpr int kCells = 280;
constexpr int kBands = 25;

// The ground from above, in bands along the road, as its change from cell to cell. 0 where unseen.
Eigen::ArrayXXf ChangesAlong(const Grey& grey, const Rig& rig, double turn_rad, double bonnet) {
  constexpr int kAcross = 8;
  constexpr int kReach = 3;
  const Eigen::Matrix3d to_place =
      RaysOf(rig).inverse() * Eigen::AngleAxisd(-turn_rad, Eigen::Vector3d::UnitZ());
  // Where one row of pixels spans several cells, its steps would pass for things on the road.
  const double sharp_cells = std::sqrt(0.33 * std::exp(rig[kLogFocal]) * grey.own_height) / kCell;
  Eigen::ArrayXXf levels = Eigen::ArrayXXf::Constant(kCells, kBands + 1, NAN);
  for (int band = 0; band <= kBands; ++band) {
    for (int cell = 0; cell < kCells && cell < sharp_cells; ++cell) {
      float sum = 0;
      for (int i = 0; i < kAcross; ++i) {
        const double aside = (band - (kBands + 1) / 2.0 + (i + 0.5) / kAcross) * kBand;
        const Eigen::Vector3d seen = to_place * Eigen::Vector3d(cell * kCell, aside, -1);
        Grey::Sample sample{NAN};
        if (seen.z() > 0 && seen.y() < bonnet * seen.z())
          grey.Read(Vec2{seen.x(), seen.y()} / seen.z(), sample);
        sum += sample.level / kAcross;
      }
      levels(cell, band) = sum;
    }
  }
  const Eigen::ArrayXXf bands = levels.leftCols(kBands) + levels.rightCols(kBands);
  // A second difference, because a line that slants across a band changes it at a steady rate.
  constexpr int kRows = kCells - 2 * kReach;
  const Eigen::ArrayXXf changes =
      2 * bands.middleRows(kReach, kRows) - bands.topRows(kRows) - bands.bottomRows(kRows);
  return changes.isNaN().select(0, changes.min(40).max(-40));
}

}  // namespace

StepScores ScoreSteps(const FramePair& pair, const Rig& rig, double turn_rad) {
  const Eigen::ArrayXXf earlier = ChangesAlong(pair.earlier[0], rig, -turn_rad / 2, pair.bonnet);
  const Eigen::ArrayXXf later = ChangesAlong(pair.later[0], rig, turn_rad / 2, pair.bonnet);
  StepScores scores;
  for (int cells = 0; cells < scores.size(); ++cells) {
    const Eigen::Index shared = earlier.rows() - cells;
    scores[cells] = (earlier.bottomRows(shared) * later.topRows(shared)).sum();
  }
  return scores;
}

double BestStepM(const StepScores& scores, const Rig& rig) {
  Eigen::Index cells = 0;
  const double most = scores.maxCoeff(&cells);
  // Reflections and the bonnet always stand still, so a fair second peak counts for more.
  constexpr int kBeyondFirstPeak = 5;
  Eigen::Index second = 0;
  if (cells < kBeyondFirstPeak &&
      scores.tail<StepScores::SizeAtCompileTime - kBeyondFirstPeak>().maxCoeff(&second) >
          0.4 * most &&
      second > 0)
    cells = kBeyondFirstPeak + second;
  double between = 0;
  if (cells > 0 && cells + 1 < scores.size())
    between = (scores[cells + 1] - scores[cells - 1]) /
              (4 * scores[cells] - 2 * scores[cells + 1] - 2 * scores[cells - 1] + 1e-9);
  return (static_cast<double>(cells) + between) * kCell * std::exp(rig[kLogHeight]);
}

}  // namespace skidpad::rebuilding
