#include "skidpad/methods/rebuilding/alignment.h"

#include <Eigen/Geometry>
#include <utility>

#include "skidpad/methods/rebuilding/warped_pixels.h"

namespace skidpad::rebuilding {
namespace {

using Eigen::AngleAxisd;
using Eigen::Matrix3d;
using Eigen::Vector3d;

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

void Add(const PixelProducts::Sums& sums, const WarpSlopes& slopes,
         FramePair::Equations& equations) {
  const WarpSlopes weighted = sums.topLeftCorner<9, 9>().lazyProduct(slopes);
  equations.curvature += slopes.transpose().lazyProduct(weighted);
  equations.slope += slopes.transpose().lazyProduct(sums.col(10).head<9>());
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
  // Ground that has come much nearer shows detail that the earlier frame lacks.
  constexpr double kMuchNearer = 0.65;
  PixelProducts products;
  for (int y = 0; y < from.height && from.PlaceOf(0, y).y < pair.bonnet; ++y) {
    if (from.PlaceOf(0, y).y <= horizon) continue;
    const auto is_too_far = [&](int x) {
      const Vector3d ray = rays * PlaceOf(from, x, y);
      return ray.x() > -kAhead * ray.z() || std::abs(ray.y()) > -kAside * ray.z();
    };
    int first = 0;
    int end = from.width;
    while (first < end && is_too_far(first)) ++first;
    while (first < end && is_too_far(end - 1)) --end;
    for (PixelBatch pixels; first < end; pixels.count = 0) {
      const int start = std::exchange(first, pixels.AddRow(from, y, first, end));
      const auto [least, most] = std::minmax(
          {warp.row(2).dot(PlaceOf(from, start, y)), warp.row(2).dot(PlaceOf(from, first - 1, y))});
      if (most >= kMuchNearer)
        products.Add(pixels, {warp, pair.later[level], pair.bonnet, {kMuchNearer, 1e9}});
      if (least < kMuchNearer && most >= 0.5)
        products.Add(pixels, {warp, pair.later[level + 1], pair.bonnet, {0.5, kMuchNearer}});
    }
  }
  Add(products.Total(), SlopesOf(GroundWarp, rig, motion), equations);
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
    double least = INFINITY;
    PixelBatch pixels;
    for (int y = top; y < top + kSide; y += 2)
      pixels.AddRow(from_, y, left + y / 2 % 2, left + kSide, 2);
    for (int i = 0; i <= steps; ++i) {
      const double tried = i / (steps * nearest_m_);
      if (const double square = MeanSquareError(pixels, {far_ + tried * parallax_, to_});
          square < least) {
        least = square;
        nearness = tried;
      }
    }
    if (std::isinf(least)) return;
    pixels.count = 0;
    for (int y = top; y < top + kSide; ++y) pixels.AddRow(from_, y, left, left + kSide);
    PixelProducts products;
    products.Add(pixels, {far_ + nearness * parallax_, to_});
    PixelProducts::Sums sums = products.Total();
    const Eigen::Matrix<double, 11, 1> by_nearness = sums.leftCols<9>() * parallax_.reshaped();
    const double stiffness =
        by_nearness.head<9>().dot(parallax_.reshaped()) + nearest_m_ * nearest_m_;
    sums -= (by_nearness / stiffness).eval() * by_nearness.transpose();
    // A block with two depths, or with something that moves, counts for little.
    Add(sums * (1 / (1 + sums(10, 10) / 2)), far_slopes_ + nearness * parallax_slopes_, equations);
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
  // Ground that has left the frame counts as if it were far, so that leaving gains nothing.
  const std::array warps{Warp{GroundWarp(rig, motion), to, bonnet},
                         Warp{FarWarp(rig, motion), to, bonnet}};
  const double horizon = HorizonOf(rig);
  const int stride = level < 2 ? 2 : 1;
  RobustError error;
  for (int y = 0; y < from.height && from.PlaceOf(0, y).y < bonnet; ++y) {
    int x = y % stride;
    for (PixelBatch pixels; x < from.width; pixels.count = 0) {
      x = pixels.AddRow(from, y, x, from.width, stride);
      error.Add(pixels, std::span(warps).subspan(from.PlaceOf(0, y).y > horizon ? 0 : 1));
    }
  }
  return error.Mean();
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
