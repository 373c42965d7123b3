// Convolutions of 3x3 with fewer multiplications: Lavin and Gray, "Fast Algorithms for
// Convolutional Neural Networks", 2016. Included once for each instruction set.
#if defined(SKIDPAD_NN_FUSED_WINOGRAD_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef SKIDPAD_NN_FUSED_WINOGRAD_INL_H_
#undef SKIDPAD_NN_FUSED_WINOGRAD_INL_H_
#else
#define SKIDPAD_NN_FUSED_WINOGRAD_INL_H_
#endif

#include "skidpad/nn/fused/filter_kernels.h"
#include "skidpad/nn/fused/products-inl.h"

HWY_BEFORE_NAMESPACE();
namespace skidpad::nn::fused::HWY_NAMESPACE {

template <std::size_t kSide>
HWY_INLINE std::array<Floats, kSide> IntoTile(const std::array<Floats, kSide>& d) {
  if constexpr (kSide == 4) {
    return {d[0] - d[2], d[1] + d[2], d[2] - d[1], d[1] - d[3]};
  } else {
    const Floats even = hn::MulAdd(All(-4), d[2], d[4]);
    const Floats odd = hn::MulAdd(All(-4), d[1], d[3]);
    const Floats even_step = d[4] - d[2];
    const Floats odd_step = d[3] - d[1];
    return {hn::MulAdd(All(4), d[0] - d[2], even_step),
            even + odd,
            even - odd,
            hn::MulAdd(All(2), odd_step, even_step),
            hn::MulAdd(All(-2), odd_step, even_step),
            hn::MulAdd(All(-4), odd_step, d[5] - d[3])};
  }
}

template <std::size_t kSide>
HWY_INLINE std::array<Floats, kSide - 2> OutOfTile(const std::array<Floats, kSide>& m) {
  const Floats sum = m[1] + m[2];
  const Floats step = m[1] - m[2];
  if constexpr (kSide == 4) {
    return {m[0] + sum, step - m[3]};
  } else {
    const Floats far_sum = m[3] + m[4];
    const Floats far_step = m[3] - m[4];
    return {m[0] + sum + far_sum, hn::MulAdd(All(2), far_step, step),
            hn::MulAdd(All(4), far_sum, sum), hn::MulAdd(All(8), far_step, step) + m[5]};
  }
}

// Writes each of a tile's values `step` after the last.
template <int kSide>
HWY_INLINE void TransformInput(const Planes& input, const float* plane, int top, int left,
                               float* tile, std::ptrdiff_t step) {
  const PixelWindow known = input.window;
  const std::ptrdiff_t row_step = std::ptrdiff_t{input.columns} * kBlock;
  std::array<std::array<Floats, kSide>, kSide> lines;
  for (int y = 0; y < kSide; ++y) {
    const bool has_row = top + y >= known.top && top + y < known.bottom;
    std::array<Floats, kSide> line;
    HWY_UNROLL(6)
    for (int x = 0; x < kSide; ++x) {
      line[x] = has_row && left + x >= known.left && left + x < known.right
                    ? Load(plane + ((top + y) * row_step + std::ptrdiff_t{left + x} * kBlock))
                    : All(0);
    }
    line = IntoTile(line);
    HWY_UNROLL(6)
    for (int x = 0; x < kSide; ++x) lines[x][y] = line[x];
  }
  for (int x = 0; x < kSide; ++x) {
    const std::array<Floats, kSide> column = IntoTile(lines[x]);
    HWY_UNROLL(6)
    for (int y = 0; y < kSide; ++y) Store(column[y], tile + (y * kSide + x) * step);
  }
}

// Adds to the output where there is no `bias`.
template <int kSide>
HWY_INLINE void TransformOutput(const float* tile, std::ptrdiff_t step, const float* bias,
                                const Planes& output, float* plane, int top, int left) {
  const int rows = std::min(kSide - 2, output.window.bottom - top);
  const int columns = output.window.right - left;
  const std::ptrdiff_t row_step = std::ptrdiff_t{output.columns} * kBlock;
  std::array<std::array<Floats, kSide>, kSide - 2> lines;
  for (int x = 0; x < kSide; ++x) {
    std::array<Floats, kSide> column;
    HWY_UNROLL(6)
    for (int y = 0; y < kSide; ++y) column[y] = Load(tile + (y * kSide + x) * step);
    const std::array<Floats, kSide - 2> shorter = OutOfTile(column);
    HWY_UNROLL(4)
    for (int y = 0; y < kSide - 2; ++y) lines[y][x] = shorter[y];
  }
  for (int y = 0; y < rows; ++y) {
    const std::array<Floats, kSide - 2> line = OutOfTile(lines[y]);
    HWY_UNROLL(4)
    for (int x = 0; x < kSide - 2; ++x) {
      if (x >= columns) break;
      float* target = plane + (top + y) * row_step + std::ptrdiff_t{left + x} * kBlock;
      Store(line[x] + Load(bias != nullptr ? bias : target), target);
    }
  }
}

template <int kTile>
void ConvolveTiles(const PackedFilter& filter, const Planes& input, const Planes& output,
                   const Finisher* finish) {
  constexpr int kSide = kTile + 2;
  const PackedFilter::Phase& phase = filter.phases.front();
  const PixelWindow& window = output.window;
  const int across = (window.width() + kTile - 1) / kTile;
  const int total = across * ((window.height() + kTile - 1) / kTile);
  const Layout from = TileLayout(input.channels);
  const Layout to = TileLayout(output.channels);
  const auto from_step = static_cast<std::ptrdiff_t>(from.size() | kBlock);
  const auto to_step = static_cast<std::ptrdiff_t>(to.size() | kBlock);
  thread_local AlignedFloats scratch;
  scratch.resize(std::max<std::size_t>(scratch.size(), (from_step + to_step) * kSide * kSide));
  float* const inputs = scratch.data();
  float* const sums = inputs + from_step * kSide * kSide;
  const AlignedFloats zeros(filter.biases.size());
  std::vector<Place> places;

  for (int first = 0; first < total; first += kTilesAtOnce) {
    const int count = std::min(kTilesAtOnce, total - first);
    std::array<int, kTilesAtOnce> tops{};
    std::array<int, kTilesAtOnce> lefts{};
    places.clear();
    for (int i = 0; i < count; ++i) {
      tops[i] = window.top + (first + i) / across * kTile;
      lefts[i] = window.left + (first + i) % across * kTile;
      places.push_back({i * kBlock, i * kBlock});
    }
    PadPlaces(places);
    for (int block = 0; block < input.planes(); ++block) {
      for (int i = 0; i < count; ++i) {
        for (int lane = 0; lane < kBlock; lane += kLanes) {
          TransformInput<kSide>(input, input.Pixel(block) + lane, tops[i] + phase.down.least_shift,
                                lefts[i] + phase.across.least_shift,
                                inputs + from.At(block, 0, i) + lane, from_step);
        }
      }
    }
    for (int place = 0; place < kSide * kSide; ++place) {
      for (const PackedMatrix::Panel& panel : phase.weights.panels) {
        MultiplyPanel({std::span(places).first(count), phase.taps, inputs + place * from_step,
                       &phase.weights.values[place * phase.taps.size() * zeros.size()],
                       zeros.data(), sums + place * to_step, to.plane_step()},
                      panel);
      }
    }
    const auto pixels_done = [&](int tiles) {
      return std::min(tiles / across * kTile, output.rows) * output.columns;
    };
    for (int block = 0; block < output.planes(); ++block) {
      for (int i = 0; i < count; ++i) {
        for (int lane = 0; lane < kBlock; lane += kLanes) {
          TransformOutput<kSide>(
              sums + to.At(block, 0, i) + lane, to_step,
              finish != nullptr ? &filter.biases[block * kBlock + lane] : nullptr, output,
              output.Pixel(block) + lane, tops[i], lefts[i]);
        }
      }
      if (finish != nullptr) (*finish)(block, pixels_done(first), pixels_done(first + count));
    }
  }
}

}  // namespace skidpad::nn::fused::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
