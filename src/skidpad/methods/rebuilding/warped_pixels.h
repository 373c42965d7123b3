#pragma once

// The pixel work of aligning two frames, in vectors. Sums have a fixed order, so every width gives
// the same values.

#include <Eigen/Core>
#include <span>

#include "skidpad/methods/rebuilding/pyramid.h"

namespace skidpad::rebuilding {

// Some pixels of the earlier frame.
struct PixelBatch {
  static constexpr int kLanes = 16;
  static constexpr int kMost = 4 * kLanes;
  using Values = std::array<float, kMost>;

  alignas(64) Values x{}, y{}, levels{};
  int count = 0;

  // From `first` to before `end`, or as many as fit. Returns the next column.
  int AddRow(const Grey& from, int row, int first, int end, int stride = 1);
};

// Takes a place in the earlier frame to one in `to`.
struct Warp {
  Eigen::Matrix3d matrix;
  const Grey& to;
  double bonnet = 1e9;        // What lands below this is not seen,
  Interval scale{1e-9, 1e9};  // nor what has its third coordinate outside this.
};

// Infinite if a pixel leaves the frame.
double MeanSquareError(const PixelBatch& pixels, const Warp& warp);

// The mean of errors that saturate at 1, over the pixels that some warp keeps in sight.
class RobustError {
 public:
  // Each pixel takes the first warp that does.
  void Add(const PixelBatch& pixels, std::span<const Warp> warps);
  [[nodiscard]] double Mean() const { return count_ > 0 ? sum_ / count_ : 1; }

 private:
  double sum_ = 0;
  double count_ = 0;
};

// Gathers pixels: the slopes of each by a warp's numbers and by brightness, and its error.
class PixelProducts {
 public:
  static constexpr int kTerms = 11;
  using Sums = Eigen::Matrix<double, kTerms, kTerms>;

  void Add(const PixelBatch& pixels, const Warp& warp);
  // Of all products of two, without what a change of exposure explains.
  [[nodiscard]] Sums Total() const;

 private:
  std::array<double, kTerms*(kTerms + 1) / 2> sums_{};
};

}  // namespace skidpad::rebuilding
