// Smooth noise from -0.5 to 0.5, with features one unit wide. Highway includes this once for each
// instruction set. Gathering is slow, so where a vector's cells lie together they are loaded as a
// block and then shuffled.
#if defined(SKIDPAD_SHADING_NOISE) == defined(HWY_TARGET_TOGGLE)
#ifdef SKIDPAD_SHADING_NOISE
#undef SKIDPAD_SHADING_NOISE
#else
#define SKIDPAD_SHADING_NOISE
#endif

#include "skidpad/sim/shading_tools-inl.h"

HWY_BEFORE_NAMESPACE();
namespace skidpad::HWY_NAMESPACE {

HWY_INLINE const std::int32_t* CellAt(std::int64_t column, std::int64_t row) {
  return kNoiseCorners.data() + (row & (kNoiseSize - 1)) * kNoiseStride +
         (column & (kNoiseSize - 1));
}

HWY_INLINE Ints GatherCells(Floats x, Floats y) {
  const auto wrapped = [](Floats place) HWY_ATTR {
    return hn::And(hn::ConvertTo(kInts, hn::Floor(place)), hn::Set(kInts, kNoiseSize - 1));
  };
  return hn::GatherIndex(kInts, kNoiseCorners.data(),
                         wrapped(x) + wrapped(y) * hn::Set(kInts, kNoiseStride));
}

// At a place within each lane's cell.
HWY_INLINE Floats NoiseOf(Ints corners, Floats right, Floats down) {
  return Blend(Blend(ByteOf<0>(corners), ByteOf<1>(corners), right),
               Blend(ByteOf<2>(corners), ByteOf<3>(corners), right), down) *
             All(1.0F / 255) -
         All(0.5F);
}

// For lanes that run from left to right, nearly level. Only those `wanted` come out right.
HWY_INLINE Floats NoiseAcross(Floats x, Floats y, hn::Mask<decltype(kFloats)> wanted) {
  const Ints columns = hn::ConvertTo(kInts, hn::Floor(x));
  const Ints rows = hn::ConvertTo(kInts, hn::Floor(y));
  const Ints aside = columns - hn::BroadcastLane<0>(columns);
  const Ints down = rows - hn::BroadcastLane<0>(rows);
  const Ints lane = hn::And(aside, hn::Set(kInts, kLanes - 1));
  const auto strays = hn::Or(lane != aside, hn::Abs(down) > hn::Set(kInts, 1));
  if (HWY_UNLIKELY(!hn::AllFalse(kInts, hn::And(strays, hn::RebindMask(kInts, wanted)))))
    return NoiseOf(GatherCells(x, y), x - hn::Floor(x), y - hn::Floor(y));
  const std::int32_t* above = CellAt(hn::GetLane(columns), hn::GetLane(rows) - std::int64_t{1});
  const auto line = [&](std::ptrdiff_t row) HWY_ATTR {
    return hn::TableLookupLanes(hn::LoadU(kInts, above + row * kNoiseStride),
                                hn::IndicesFromVec(kInts, lane));
  };
  const Ints corners = hn::IfThenElse(down == hn::Zero(kInts), line(1),
                                      hn::IfThenElse(down < hn::Zero(kInts), line(0), line(2)));
  return NoiseOf(corners, x - hn::Floor(x), y - hn::Floor(y));
}

// How many rows of a NoiseStrip one vector holds.
inline constexpr int kBlockRows = kLanes / kNoiseBlockColumns;

// Texture fades out before its features get smaller than a pixel.
inline float Detail(float pixel_m, float feature_m) {
  return std::clamp(1.6F - 1.5F * pixel_m / feature_m, 0.0F, 1.0F);
}

// A line across a level plane, at `x_m` ahead. A column's y on it is its slope times `depth`.
struct NoiseLine {
  std::array<float, 2> origin_m;
  float x_m, depth, pixel_m;
};

// The cell from which a block covers a vector's columns, along one axis of the noise. It is counted
// in fixed point, which leaves the vector units free.
struct BlockTrack {
  static constexpr int kBits = 24;
  static constexpr float kSlack = 0.04F;  // Far more than rounding moves a place.
  std::int64_t place, step;

  BlockTrack(float first, float a_column)
      : place(Fixed(first + std::min(a_column, 0.0F) * (kLanes - 1) - kSlack)),
        step(Fixed(a_column) * kLanes) {}
  static std::int64_t Fixed(float cells) { return static_cast<std::int64_t>(cells * (1 << kBits)); }
  std::int64_t Next() { return std::exchange(place, place + step) >> kBits; }
};

// Noise of one size for each column, in `line_values` or elsewhere.
HWY_INLINE const float* DrawNoise(Canvas& canvas, const NoiseLine& line, float feature_m,
                                  AlignedFloats& line_values) {
  const float detail = Detail(line.pixel_m, feature_m);
  if (detail == 0) return canvas.zeros.data();
  const float east = (line.origin_m[0] + canvas.heading[0] * line.x_m) / feature_m;
  const float north = (line.origin_m[1] + canvas.heading[1] * line.x_m) / feature_m;
  const float east_per_m = -canvas.heading[1] / feature_m;
  const float north_per_m = canvas.heading[0] / feature_m;
  const float depth = line.depth;
  const float* const slopes = canvas.column_slopes.data();
  float* const values = line_values.data();
  const int left = canvas.window.left;
  const int right = canvas.window.right;
  const auto places = [=](int column) HWY_ATTR {
    const Floats y_m = Load(slopes, column) * All(depth);
    return std::array{All(east) + All(east_per_m) * y_m, All(north) + All(north_per_m) * y_m};
  };

  const float column_m = -depth * canvas.pixel_slope;
  const auto fits = [&](int cells, float per_m) {
    return std::abs(per_m * column_m) * (kLanes - 1) + 2 * BlockTrack::kSlack <
           static_cast<float>(cells - 1);
  };
  if (!fits(kNoiseBlockColumns, east_per_m) || !fits(kBlockRows, north_per_m) ||
      std::max(std::abs(east), std::abs(north)) > 30'000) {
    for (int column = left; column < right; column += kLanes) {
      const auto [x, y] = places(column);
      Store(All(detail) * NoiseOf(GatherCells(x, y), x - hn::Floor(x), y - hn::Floor(y)), values,
            column);
    }
    return values;
  }
  BlockTrack columns(east + east_per_m * slopes[left] * depth, east_per_m * column_m);
  BlockTrack rows(north + north_per_m * slopes[left] * depth, north_per_m * column_m);
  for (int at = left; at < right; at += kLanes) {
    const std::int64_t column = columns.Next();
    const std::int64_t row = rows.Next();
    const auto [x, y] = places(at);
    const Floats cell_x = hn::Floor(x);
    const Floats cell_y = hn::Floor(y);
    const auto lanes = hn::IndicesFromVec(
        kFloats, hn::ConvertInRangeTo(kInts, hn::MulAdd(cell_y, All(kNoiseBlockColumns), cell_x)) -
                     hn::Set(kInts, static_cast<int>(column + kNoiseBlockColumns * row)));
    const Floats across = x - cell_x;
    const NoiseStrip& strip = kNoiseStrips[column & (kNoiseSize - 1)];
    const auto along = [&](std::int64_t below) HWY_ATTR {
      const auto first = static_cast<int>(((row & (kNoiseSize - 1)) + below) * kNoiseBlockColumns);
      return hn::TableLookupLanes(Load(strip.levels.data(), first), lanes) +
             hn::TableLookupLanes(Load(strip.rises.data(), first), lanes) * across;
    };
    Store(All(detail) * (Blend(along(0), along(1), y - cell_y) * All(1.0F / 255) - All(0.5F)),
          values, at);
  }
  return values;
}

}  // namespace skidpad::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
