#include "skidpad/methods/rebuilding/alignment.h"

#include <Eigen/Geometry>
#include "skidpad/sim/painting.h"

namespace skidpad::rebuilding {
namespace {

using Eigen::AngleAxisd;
using Eigen::Matrix3d;
using Eigen::Vector3d;

constexpr float kOutlierLevels = 8;

Matrix3d TurnOf(const Motion& motion) {
  return Matrix3d(AngleAxisd(motion[kTurn], Vector3d::UnitZ()) *
                  AngleAxisd(motion[kNod], Vector3d::UnitY()) *
                  AngleAxisd(motion[kRoll], Vector3d::UnitX()));
}

Matrix3d FarWarp(const Rig& rig, const Motion& motion) {
  const Matrix3d rays = RaysOf(rig);
  return rays.inverse() * TurnOf(motion).transpose() * rays;
}

// What a wall across the road adds to that, times one over its distance.
Matrix3d Parallax(const Rig& rig, const Motion& motion) {
  const Matrix3d rays = RaysOf(rig);
  const Vec2 move = CameraMove(rig, motion).origin;
  return rays.inverse() * TurnOf(motion).transpose() * Vector3d(-move.x, -move.y, 0) * rays.row(0);
}

// How the nine numbers of a warp change with each key.
using WarpSlopes = Eigen::Matrix<double, 9, kRigKeys + kMotionKeys>;
WarpSlopes SlopesOf(Matrix3d (*warp)(const Rig&, const Motion&), const Rig& rig,
                    const Motion& motion) {
  constexpr double kNudge = 1e-6;
  const Matrix3d here = warp(rig, motion);
  WarpSlopes slopes;
  for (int key = 0; key < kRigKeys; ++key)
    slopes.col(key) = (warp(rig + kNudge * Rig::Unit(key), motion) - here).reshaped() / kNudge;
  for (int key = 0; key < kMotionKeys; ++key)
    slopes.col(kRigKeys + key) =
        (warp(rig, motion + kNudge * Motion::Unit(key)) - here).reshaped() / kNudge;
  return slopes;
}

// Gathers pixels: the slopes of each by a warp's numbers and by brightness, and its error.
class Pixels {
 public:
  using Sums = Eigen::Matrix<double, 11, 11>;

  void Add(const Vector3d& place, float level, const Vector3d& seen, const Grey& to) {
    const Vec2 there = Vec2{seen.x(), seen.y()} / seen.z();
    Grey::Sample sample{};
    if (!to.Read(there, sample)) return;
    const float error = sample.level - level;
    const float weight = 1 / std::sqrt(1 + error * error / (kOutlierLevels * kOutlierLevels));
    const Eigen::Vector3f by_seen =
        Vector3d(sample.right, sample.down, -sample.right * there.x - sample.down * there.y)
            .cast<float>() *
        (weight / static_cast<float>(seen.z()));
    if (count_ == waiting_.size()) Flush();
    const Eigen::Vector3f by_right = by_seen * static_cast<float>(place.x());
    const Eigen::Vector3f by_down = by_seen * static_cast<float>(place.y());
    waiting_[count_++] = {by_right[0], by_right[1], by_right[2],   by_down[0],
                          by_down[1],  by_down[2],  by_seen[0],    by_seen[1],
                          by_seen[2],  weight,      weight * error};
  }

  // Of all products of two, without what a change of exposure explains.
  Sums Total() {
    // Neighbours repeat each other, so each counts for less than its noise alone would say.
    constexpr double kVariance = 150;
    Flush();
    return (sums_ - sums_.col(9) * sums_.row(9) / (sums_(9, 9) + 1e-9)) / kVariance;
  }

 private:
  using Terms = std::array<float, paint::kLanes>;

  void Flush() {
    std::array<Terms, Sums::RowsAtCompileTime> sums{};
    Vectorised([&] {
      for (const Terms& terms : std::span(waiting_).first(count_)) {
        for (std::size_t row = 0; row < sums.size(); ++row) {
#pragma GCC unroll 1
          for (std::size_t k = 0; k < terms.size(); ++k) sums[row][k] += terms[row] * terms[k];
        }
      }
    });
    for (int row = 0; row < sums_.rows(); ++row) {
      for (int k = 0; k < sums_.cols(); ++k) sums_(k, row) += sums[row][k];
    }
    count_ = 0;
  }

  std::array<Terms, 128> waiting_;
  std::size_t count_ = 0;
  Sums sums_ = Sums::Zero();
};

void Add(const Pixels::Sums& sums, const WarpSlopes& slopes, FramePair::Equations& equations) {
  equations.curvature += slopes.transpose() * sums.topLeftCorner<9, 9>() * slopes;
  equations.slope += slopes.transpose() * sums.col(10).head<9>();
}

Vector3d PlaceOf(const Grey& grey, int x, int y) {
  return {grey.PlaceOf(x, y).x, grey.PlaceOf(x, y).y, 1};
}

void AddGround(const FramePair& pair, const Rig& rig, const Motion& motion, int level,
               FramePair::Equations& equations) {
  // In heights of the camera. Further out, the ground is seldom the road's plane.
  constexpr double kAhead = 30;
  constexpr double kAside = 4;
  const Grey& from = pair.earlier[level];
  const Matrix3d warp = GroundWarp(rig, motion);
  const Matrix3d rays = RaysOf(rig);
  const double horizon = HorizonOf(rig);
  Pixels pixels;
  for (int y = 0; y < from.height && from.PlaceOf(0, y).y < pair.bonnet; ++y) {
    if (from.PlaceOf(0, y).y <= horizon) continue;
    for (int x = 0; x < from.width; ++x) {
      const Vector3d place = PlaceOf(from, x, y);
      const Vector3d ray = rays * place;
      if (ray.x() > -kAhead * ray.z() || std::abs(ray.y()) > -kAside * ray.z()) continue;
      const Vector3d seen = warp * place;
      if (seen.z() < 0.5 || seen.y() > pair.bonnet * seen.z()) continue;
      // Ground that has come much nearer shows detail that the earlier frame lacks.
      pixels.Add(place, from.At(x, y), seen, pair.later[seen.z() < 0.65 ? level + 1 : level]);
    }
  }
  Add(pixels.Total(), SlopesOf(GroundWarp, rig, motion), equations);
}

// Each small block above the horizon has a distance of its own, which is fitted and eliminated.
class Skyline {
 public:
  Skyline(const FramePair& pair, const Rig& rig, const Motion& motion, int level)
      : from_(pair.earlier[level]),
        to_(pair.later[level]),
        far_(FarWarp(rig, motion)),
        parallax_(Parallax(rig, motion)),
        far_slopes_(SlopesOf(FarWarp, rig, motion)),
        parallax_slopes_(SlopesOf(Parallax, rig, motion)),
        nearest_m_(8 * std::max(std::abs(motion[kStep]), std::exp(rig[kLogHeight]))),
        horizon_row_(
            std::min(from_.height, static_cast<int>((HorizonOf(rig) + 0.5) * from_.height))) {}

  void AddTo(FramePair::Equations& equations) const {
    for (int top = horizon_row_ - kSide; top >= 0; top -= kSide) {
      for (int left = 0; left + kSide <= from_.width; left += kSide) AddBlock(left, top, equations);
    }
  }

 private:
  static constexpr int kSide = 8;

  // It stops early once it cannot stay under `least`.
  [[nodiscard]] double MeanSquare(int left, int top, double nearness, double least) const {
    const Matrix3d warp = far_ + nearness * parallax_;
    double sum = 0;
    for (int y = top; y < top + kSide && sum * 4 / (kSide * kSide) < least; y += 2) {
      for (int x = left + y / 2 % 2; x < left + kSide; x += 2) {
        const Vector3d seen = warp * PlaceOf(from_, x, y);
        Grey::Sample sample{};
        if (!to_.Read(Vec2{seen.x(), seen.y()} / seen.z(), sample)) return 1e9;
        sum += (sample.level - from_.At(x, y)) * (sample.level - from_.At(x, y));
      }
    }
    return sum * 4 / (kSide * kSide);
  }

  void AddBlock(int left, int top, FramePair::Equations& equations) const {
    float contrast = 0;
    for (int i = 1; i < kSide; ++i) {
      contrast += std::abs(from_.At(left + i, top + i) - from_.At(left + i - 1, top + i - 1)) +
                  std::abs(from_.At(left + i, top + kSide - 1 - i) -
                           from_.At(left + i - 1, top + kSide - i));
    }
    if (contrast < 2 * kSide) return;
    // Steps of about a pixel.
    const Vector3d middle = PlaceOf(from_, left + kSide / 2, top + kSide / 2);
    const double reach =
        ((far_ * middle).hnormalized() - ((far_ + parallax_ / nearest_m_) * middle).hnormalized())
            .norm() *
        from_.scale.y;
    const int steps = 1 + static_cast<int>(std::min(reach, 24.0));
    double nearness = 0;
    double least = 1e9;
    for (int i = 0; i <= steps; ++i) {
      if (const double square = MeanSquare(left, top, i / (steps * nearest_m_), least);
          square < least) {
        least = square;
        nearness = i / (steps * nearest_m_);
      }
    }
    if (least >= 1e9) return;
    const Matrix3d warp = far_ + nearness * parallax_;
    Pixels pixels;
    for (int y = top; y < top + kSide; ++y) {
      for (int x = left; x < left + kSide; ++x)
        pixels.Add(PlaceOf(from_, x, y), from_.At(x, y), warp * PlaceOf(from_, x, y), to_);
    }
    Pixels::Sums sums = pixels.Total();
    const Eigen::Matrix<double, 11, 1> by_nearness = sums.leftCols<9>() * parallax_.reshaped();
    const double stiffness =
        by_nearness.head<9>().dot(parallax_.reshaped()) + nearest_m_ * nearest_m_;
    sums -= by_nearness * by_nearness.transpose() / stiffness;
    // A block with two depths, or with something that moves, counts for little.
    Add(sums / (1 + sums(10, 10) / 2), far_slopes_ + nearness * parallax_slopes_, equations);
  }

  const Grey& from_;
  const Grey& to_;
  Matrix3d far_, parallax_;
  WarpSlopes far_slopes_, parallax_slopes_;
  double nearest_m_;
  int horizon_row_;
};

void AddHabitsOfCars(const Rig& rig, const Motion& motion, double expected_step_m,
                     FramePair::Equations& equations) {
  const double least_m = 0.003 * std::exp(rig[kLogHeight]);
  const Motion usual{{expected_step_m, motion[kTurn], 0, 0, 0}};
  const Motion spread{{least_m + 0.04 * expected_step_m, 0.1,
                       least_m + expected_step_m * (0.01 + 0.1 * std::abs(motion[kTurn])),
                       Radians(0.15), Radians(0.15)}};
  const Motion weights = spread.array().square().inverse();
  equations.curvature.diagonal().tail<kMotionKeys>() += weights;
  equations.slope.tail<kMotionKeys>() += weights.cwiseProduct(motion - usual);
}

}  // namespace

Matrix3d RaysOf(const Rig& rig) {
  const Matrix3d of_lens{{0, 0, std::exp(rig[kLogFocal])}, {-1, 0, 0}, {0, -1, 0}};
  return (AngleAxisd(rig[kYaw], Vector3d::UnitZ()) * AngleAxisd(-rig[kPitch], Vector3d::UnitY()) *
          AngleAxisd(rig[kTilt], Vector3d::UnitX())) *
         of_lens;
}

Pose CameraMove(const Rig& rig, const Motion& motion) {
  const Vec2 heading = Direction(motion[kTurn]);
  return {Rotate({motion[kStep], motion[kSlip]}, Direction(motion[kTurn] / 2)) +
              (heading - Vec2{1, 0}) * rig[kLever],
          heading};
}

Matrix3d GroundWarp(const Rig& rig, const Motion& motion) {
  const Vec2 move = CameraMove(rig, motion).origin / std::exp(rig[kLogHeight]);
  const Matrix3d shift{{1, 0, move.x}, {0, 1, move.y}, {0, 0, 1}};
  const Matrix3d rays = RaysOf(rig);
  return rays.inverse() * TurnOf(motion).transpose() * shift * rays;
}

double FramePair::Misfit(const Rig& rig, const Motion& motion, int level) const {
  const Grey& from = earlier[level];
  const Grey& to = later[level];
  const std::array warps{FarWarp(rig, motion), GroundWarp(rig, motion)};
  const double horizon = HorizonOf(rig);
  const int stride = level < 2 ? 2 : 1;
  double sum = 0;
  double count = 0;
  for (int y = 0; y < from.height && from.PlaceOf(0, y).y < bonnet; ++y) {
    for (int x = y % stride; x < from.width; x += stride) {
      const Vec2 place = from.PlaceOf(x, y);
      // Ground that has left the frame counts as if it were far, so that leaving gains nothing.
      for (int kind = place.y > horizon ? 1 : 0; kind >= 0; --kind) {
        const Vector3d seen = warps[kind] * Vector3d(place.x, place.y, 1);
        Grey::Sample sample{};
        if (seen.z() <= 0 || seen.y() > bonnet * seen.z() ||
            !to.Read(Vec2{seen.x(), seen.y()} / seen.z(), sample))
          continue;
        const float error = sample.level - from.At(x, y);
        sum += error * error / (error * error + kOutlierLevels * kOutlierLevels);
        ++count;
        break;
      }
    }
  }
  return count > 0 ? sum / count : 1;
}

FramePair::Equations FramePair::Linearise(const Rig& rig, const Motion& motion, int level,
                                          double expected_step_m) const {
  Equations equations{decltype(Equations::curvature)::Zero(), decltype(Equations::slope)::Zero()};
  AddGround(*this, rig, motion, level, equations);
  Skyline(*this, rig, motion, level).AddTo(equations);
  AddHabitsOfCars(rig, motion, expected_step_m, equations);
  return equations;
}

}  // namespace skidpad::rebuilding
