#pragma once

// The vectorised half of the renderer: it colours the pixels that renderer.cpp has laid out.
//
// Positions are in the camera's ground frame: x forward, y left, z up from the ground. The ray
// through a pixel is (row.forward, column slope, row.up), and a depth is a multiple of that ray.
// Every pixel depends only on its own place, so neither the window nor the vector width shows.

#include <array>
#include <span>
#include <vector>

#include "skidpad/base/aligned.h"
#include "skidpad/base/image.h"
#include "skidpad/sim/scenery.h"

namespace skidpad {

struct RowRay {
  float forward = 0;
  float up = 0;
};

// Colour and depth planes, and scratch lines. All lines are padded, so a vector may overrun them.
struct Canvas {
  static constexpr int kPadding = 16;
  static constexpr int kBandRows = 20;

  int stride = 0;
  float pixel_slope = 0;  // One over the focal length.
  float camera_height_m = 0;
  std::vector<RowRay> rows;
  AlignedFloats column_slopes;
  // Red, green and blue of the rows of `window`, which is one band of a frame. Whole planes would
  // push the network's weights out of the cache.
  std::array<AlignedFloats, 3> planes;
  AlignedFloats depths;                     // Of the whole frame.
  AlignedFloats elevations, zenith_shares;  // Planes for the sky's rows.

  // By column.
  AlignedFloats sunward;
  std::array<AlignedFloats, 3> horizon, to_zenith;  // Its colour, and the change from there.
  std::array<AlignedFloats, 2> ridge_heights;
  AlignedFloats road_left_m, road_along_m, road_forward_x, road_forward_y;
  std::array<AlignedFloats, 4> noise;
  AlignedFloats shades, zeros;

  // Set for each frame.
  PixelWindow window;
  std::array<float, 2> texture_origin_m{};  // The camera's place, wrapped to the texture's period.
  std::array<float, 2> heading{};

  [[nodiscard]] int StartInPlanes(int row) const { return (row - window.top) * stride; }
};

inline constexpr double kTexturePeriodM = 1024;
inline constexpr float kDashPeriodM = 9;
inline constexpr int kNoiseBits = 6;
inline constexpr int kNoiseSize = 1 << kNoiseBits;
// A repeating grid of random bytes. Each entry packs a cell's four corners. The grid goes on beyond
// its period, so that a vector can load neighbouring cells from any place.
inline constexpr int kNoiseStride = kNoiseSize + Canvas::kPadding;
using NoiseTable = std::array<std::int32_t, std::size_t{kNoiseStride} * (kNoiseSize + 3)>;
extern const NoiseTable kNoiseCorners;
// The same grid from one column on, row by row, so that one load gives a block of cells.
inline constexpr int kNoiseBlockColumns = 4;
struct alignas(64) NoiseStrip {
  using Values = std::array<float, std::size_t{kNoiseBlockColumns} * (kNoiseSize + 4)>;
  Values levels;
  Values rises;  // To the next column.
};
extern const std::array<NoiseStrip, kNoiseSize> kNoiseStrips;

struct Shadow {
  float x_m = 0;
  float y_m = 0;
  float radius_m = 0;
};

struct PlacedPanel {
  const Panel* panel = nullptr;
  const Texture* texture = nullptr;
  PixelWindow pixels;
  std::array<float, 2> left{};
  std::array<float, 2> across{};  // A unit vector from its left end to its right.
  float width_m = 0;
  float distance_m = 0;
  float opacity = 1;
};

void PaintSky(const Lighting& lighting, int end_row, Canvas& canvas);
void PaintGround(const Scenery& scenery, const GroundLine& line, std::span<const RoadSpan> spans,
                 std::span<const Shadow> shadows, Canvas& canvas);
void PaintPanel(const Lighting& lighting, const PlacedPanel& placed, Canvas& canvas);
void Develop(const Canvas& canvas, Image& image);

}  // namespace skidpad
