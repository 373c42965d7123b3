#include "skidpad/methods/rebuilding/warped_pixels.h"

#include <cstring>

#include "skidpad/sim/painting.h"

namespace skidpad::rebuilding {
namespace {

constexpr float kOutlierSquare = 8 * 8;  // Of an error in levels.
using Values = PixelBatch::Values;

// What the later frame shows where the pixels land.
struct Landings {
  alignas(64) Values seen;  // 1 or 0.
  Values x, y, per_scale, errors, right_slopes, down_slopes;
};

// Inlined into vectorised code, which drops what its caller does not read.
inline void Land(const PixelBatch& pixels, const Warp& warp, Landings& landings) {
  using paint::Pick;
  const Eigen::Matrix3f m = warp.matrix.cast<float>();
  const int width = warp.to.width;
  const auto right_edge = static_cast<float>(width - 1);
  const auto bottom_edge = static_cast<float>(warp.to.height - 1);
  const auto scale_x = static_cast<float>(warp.to.scale.x);
  const auto scale_y = static_cast<float>(warp.to.scale.y);
  const auto bonnet = static_cast<float>(warp.bonnet);
  const auto least = static_cast<float>(warp.scale.low);
  const auto most = static_cast<float>(warp.scale.high);
  const float* levels = warp.to.levels.data();
  alignas(64) Values rights, downs;
  alignas(64) std::array<int, PixelBatch::kMost> firsts;
  paint::ForEachColumn(0, pixels.count, [&, count = pixels.count](int i) {
    const auto row = [&](int r) { return m(r, 0) * pixels.x[i] + m(r, 1) * pixels.y[i] + m(r, 2); };
    const float scale = row(2);
    const float per_scale = 1 / paint::Most(scale, least);
    const float x = row(0) * per_scale;
    const float y = row(1) * per_scale;
    const float column = x * scale_x + right_edge / 2;
    const float line = y * scale_y + bottom_edge / 2;
    float seen = Pick(i < count, Pick(y <= bonnet, 1, 0), 0);
    seen = Pick(scale >= least, Pick(scale < most, seen, 0), 0);
    seen = Pick(column >= 0, Pick(column < right_edge, seen, 0), 0);
    seen = Pick(line >= 0, Pick(line < bottom_edge, seen, 0), 0);
    const auto if_seen = [&](float value) { return Pick(seen > 0, value, 0); };
    const auto left = static_cast<int>(if_seen(column));
    const auto top = static_cast<int>(if_seen(line));
    firsts[i] = top * width + left;
    rights[i] = if_seen(column) - static_cast<float>(left);
    downs[i] = if_seen(line) - static_cast<float>(top);
    landings.seen[i] = seen;
    landings.x[i] = if_seen(x);
    landings.y[i] = if_seen(y);
    landings.per_scale[i] = if_seen(per_scale);
  });
  alignas(64) std::array<std::array<float, 2>, PixelBatch::kMost> above, below;
  for (int i = 0; i < paint::Padded(pixels.count); ++i) {
    std::memcpy(&above[i], levels + firsts[i], sizeof above[i]);
    std::memcpy(&below[i], levels + firsts[i] + width, sizeof below[i]);
  }
  paint::ForEachColumn(0, pixels.count, [&](int i) {
    const float top = paint::Blend(above[i][0], above[i][1], rights[i]);
    const float bottom = paint::Blend(below[i][0], below[i][1], rights[i]);
    landings.errors[i] =
        (paint::Blend(top, bottom, downs[i]) - pixels.levels[i]) * landings.seen[i];
    landings.right_slopes[i] =
        paint::Blend(above[i][1] - above[i][0], below[i][1] - below[i][0], downs[i]) * scale_x;
    landings.down_slopes[i] = (bottom - top) * scale_y;
  });
}

// Of `value(i)` over a batch, with its last vector whole.
template <class Value>
float SumOf(const PixelBatch& pixels, const Value& value) {
  using Quarter = float __attribute__((vector_size(16)));
  std::array<float, PixelBatch::kLanes> sums{};
  for (int first = 0; first < pixels.count; first += PixelBatch::kLanes) {
#pragma GCC unroll 1
    for (int lane = 0; lane < PixelBatch::kLanes; ++lane) sums[lane] += value(first + lane);
  }
  const auto [a, b, c, d] = std::bit_cast<std::array<Quarter, 4>>(sums);
  const Quarter four = (a + c) + (b + d);
  return (four[0] + four[2]) + (four[1] + four[3]);
}

}  // namespace

int PixelBatch::AddRow(const Grey& from, int row, int first, int end, int stride) {
  int next = count;
  const auto place = static_cast<float>(from.row_places[row]);
  for (; first < end && next < kMost; first += stride, ++next) {
    x[next] = static_cast<float>(from.column_places[first]);
    y[next] = place;
    levels[next] = from.At(first, row);
  }
  count = next;
  return first;
}

double MeanSquareError(const PixelBatch& pixels, const Warp& warp) {
  double mean = INFINITY;
  Vectorised([&] {
    Landings landed;
    Land(pixels, warp, landed);
    if (SumOf(pixels, [&](int i) { return landed.seen[i]; }) == static_cast<float>(pixels.count))
      mean = double{SumOf(pixels, [&](int i) { return landed.errors[i] * landed.errors[i]; })} /
             pixels.count;
  });
  return mean;
}

void RobustError::Add(const PixelBatch& pixels, std::span<const Warp> warps) {
  Vectorised([&] {
    alignas(64) Values open;
    open.fill(1);
    float taken = 0;
    for (const Warp& warp : warps) {
      if (taken == static_cast<float>(pixels.count)) break;
      Landings landed;
      Land(pixels, warp, landed);
      sum_ += SumOf(pixels, [&](int i) {
        const float square = landed.errors[i] * landed.errors[i];
        return open[i] * square / (square + kOutlierSquare);
      });
      taken += SumOf(pixels, [&](int i) { return open[i] * landed.seen[i]; });
      paint::ForEachColumn(0, pixels.count, [&](int i) { open[i] *= 1 - landed.seen[i]; });
    }
    count_ += taken;
  });
}

void PixelProducts::Add(const PixelBatch& pixels, const Warp& warp) {
  Vectorised([&] {
    Landings landed;
    Land(pixels, warp, landed);
    alignas(64) std::array<Values, kTerms> terms;
    paint::ForEachColumn(0, pixels.count, [&](int i) {
      const float error = landed.errors[i];
      const float weight = landed.seen[i] / std::sqrt(1 + error * error / kOutlierSquare);
      const float right = landed.right_slopes[i] * (weight * landed.per_scale[i]);
      const float down = landed.down_slopes[i] * (weight * landed.per_scale[i]);
      const std::array by_landing{right, down, -right * landed.x[i] - down * landed.y[i]};
#pragma GCC unroll 3
      for (std::size_t k = 0; k < 3; ++k) {
        terms[k][i] = by_landing[k] * pixels.x[i];
        terms[3 + k][i] = by_landing[k] * pixels.y[i];
        terms[6 + k][i] = by_landing[k];
      }
      terms[9][i] = weight;
      terms[10][i] = weight * error;
    });
    double* sum = sums_.data();
    for (int row = 0; row < kTerms; ++row) {
      for (int k = 0; k <= row; ++k)
        *sum++ += SumOf(pixels, [&](int i) { return terms[row][i] * terms[k][i]; });
    }
  });
}

PixelProducts::Sums PixelProducts::Total() const {
  // Neighbours repeat each other, so each counts for less than its noise alone would say.
  constexpr double kVariance = 150;
  Sums sums;
  const double* sum = sums_.data();
  for (int row = 0; row < kTerms; ++row) {
    for (int k = 0; k <= row; ++k) sums(row, k) = sums(k, row) = *sum++ * (1 / kVariance);
  }
  return sums - (sums.col(9) / (sums(9, 9) + 1e-11)).eval() * sums.row(9);
}

}  // namespace skidpad::rebuilding
