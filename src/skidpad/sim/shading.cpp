#include "skidpad/sim/shading.h"

#include <algorithm>

#include "skidpad/base/hash.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "skidpad/sim/shading.cpp"
#include <hwy/foreach_target.h>

#include "skidpad/sim/shading_panels-inl.h"
#include "skidpad/sim/shading_tools-inl.h"

HWY_BEFORE_NAMESPACE();
namespace skidpad::HWY_NAMESPACE {
namespace {

constexpr float kFarAway = 1e6F;

// Texture fades out before its features get smaller than a pixel.
float Detail(float pixel_m, float feature_m) {
  return std::clamp(1.6F - 1.5F * pixel_m / feature_m, 0.0F, 1.0F);
}

// A line across a level plane, at `x_m` ahead. A column's y on it is its slope times `depth`.
struct NoiseLine {
  std::array<float, 2> origin_m;
  float x_m, depth, pixel_m;
};

// Noise of one size for each column. Its cells are looked up one by one, between two vector loops,
// because AMD's processors take several times as long to gather them.
void DrawNoise(Canvas& canvas, const NoiseLine& line, float feature_m, AlignedFloats& values) {
  const float detail = Detail(line.pixel_m, feature_m);
  const int right = canvas.window.right;
  if (detail == 0) {
    for (int x = canvas.window.left; x < right; x += kLanes) Store(All(0), values, x);
    return;
  }
  const Floats east = All((line.origin_m[0] + canvas.heading[0] * line.x_m) / feature_m);
  const Floats north = All((line.origin_m[1] + canvas.heading[1] * line.x_m) / feature_m);
  const Floats east_per_m = All(-canvas.heading[1] / feature_m);
  const Floats north_per_m = All(canvas.heading[0] / feature_m);
  const Floats depth = All(line.depth);
  const int left = canvas.window.left;
  std::int32_t* const cells = canvas.noise_cells.data();
  for (int x = left; x < right; x += kLanes) {
    const Floats y_m = Load(canvas.column_slopes, x) * depth;
    hn::StoreU(NoiseCell(east + east_per_m * y_m, north + north_per_m * y_m), kInts, cells + x);
  }
  for (int x = left; x < right; x += kLanes) {
    // A vector spans fewer cells than the table's side, so equal ends mean one cell.
    if (cells[x] == cells[x + kLanes - 1]) {
      hn::StoreU(hn::Set(kInts, kNoiseCorners[cells[x]]), kInts, cells + x);
      continue;
    }
    HWY_UNROLL(16)
    for (int i = x; i < x + kLanes; ++i) cells[i] = kNoiseCorners[cells[i]];
  }
  for (int x = left; x < right; x += kLanes) {
    const Floats y_m = Load(canvas.column_slopes, x) * depth;
    Store(All(detail) * Noise(east + east_per_m * y_m, north + north_per_m * y_m,
                              hn::LoadU(kInts, cells + x)),
          values, x);
  }
}

void PaintSkyRow(const Lighting& lighting, int row, Canvas& canvas) {
  const RowRay ray = canvas.rows[row];
  const float up = std::max(ray.up, 0.001F);
  // Clouds lie on a plane, bent down towards the horizon so that they stay wider than a pixel.
  const float reach = 1 / (up + 0.12F);
  const float pixel = canvas.pixel_slope * reach * std::max(reach, 1.0F);
  const std::array origin{static_cast<float>(lighting.texture_shift_m.x),
                          static_cast<float>(lighting.texture_shift_m.y)};
  auto& banks = canvas.noise[0];
  auto& wisps = canvas.noise[1];
  DrawNoise(canvas, {origin, reach * ray.forward, reach, pixel}, 1.1F, banks);
  DrawNoise(canvas, {origin, reach * ray.forward, reach, pixel}, 0.3F, wisps);
  const float highest_ridge = 0.18F;

  for (int x = canvas.window.left; x < canvas.window.right; x += kLanes) {
    const Floats slope = Load(canvas.column_slopes, x);
    const Floats elevation = All(ray.up) / (Length(All(ray.forward), slope) + All(1e-6F));
    const Floats height = hn::Max(elevation, All(0));
    const Colours horizon = Blend(All(lighting.haze), All(lighting.glow), Load(canvas.sunward, x));
    Colours colour =
        Blend(horizon, All(lighting.zenith), Saturate(All(1.25F) * height / (height + All(0.25F))));

    const Floats density = Load(banks, x) + All(0.35F) * Load(wisps, x) + All(lighting.cloud_cover);
    colour = Blend(colour, All(lighting.cloud),
                   Saturate(density * All(2.5F)) * hn::Min(height * All(7), All(0.9F)));

    if (!hn::AllTrue(kFloats, elevation > All(highest_ridge + canvas.pixel_slope))) {
      for (std::size_t i = 0; i < lighting.ridges.size(); ++i) {
        const Floats below =
            (Load(canvas.ridge_heights[i], x) - elevation) * All(1 / canvas.pixel_slope);
        colour = Blend(colour, All(lighting.ridges[i].colour), Saturate(below + All(0.5F)));
      }
    }
    StoreColours(colour, canvas, row * canvas.stride + x);
  }
}

// Gives each column the road coordinates of the nearest segment that covers it.
void LayRoad(const GroundLine& line, std::span<const RoadSpan> spans, Canvas& canvas) {
  for (int x = canvas.window.left; x < canvas.window.right; x += kLanes)
    Store(All(kFarAway), canvas.road_left_m, x);
  for (const RoadSpan& span : spans) {
    for (int x = span.first_column; x < span.end_column; x += kLanes) {
      const Floats y_m = Load(canvas.column_slopes, x) * All(line.depth);
      const Floats left_m = All(span.left_m) + All(span.forward_x) * y_m;
      const auto nearer =
          hn::And(hn::FirstN(kFloats, static_cast<std::size_t>(span.end_column - x)),
                  hn::Abs(left_m) < hn::Abs(Load(canvas.road_left_m, x)));
      const auto keep = [&](Floats values, AlignedFloats& target) HWY_ATTR {
        Store(hn::IfThenElse(nearer, values, Load(target, x)), target, x);
      };
      keep(left_m, canvas.road_left_m);
      keep(All(span.along_m) + All(span.forward_y) * y_m, canvas.road_along_m);
      keep(All(span.forward_x), canvas.road_forward_x);
      keep(All(span.forward_y), canvas.road_forward_y);
    }
  }
}

// The verge, the asphalt and its paint, over `ground`.
HWY_INLINE Colours AddRoad(const Scenery& scenery, const GroundLine& line, const Canvas& canvas,
                           int x, Colours ground, Floats grain, Floats patches) {
  const Lighting& lighting = scenery.lighting;
  const Floats left_m = Load(canvas.road_left_m, x);
  const auto on_road = left_m < All(kFarAway);
  if (hn::AllFalse(kFloats, on_road)) return ground;
  const Floats forward_x = Load(canvas.road_forward_x, x);
  const Floats forward_y = Load(canvas.road_forward_y, x);
  const Floats pixel_m = All(line.depth * canvas.pixel_slope);
  const Floats y_spread_m = Load(canvas.column_slopes, x) * All(line.depth * line.depth_spread);
  const Floats across_m =
      Length(forward_x * pixel_m, forward_x * y_spread_m - forward_y * All(line.x_spread_m));
  const Extent across(left_m, across_m + All(0.01F));

  const auto half_m = static_cast<float>(scenery.layout.width_m / 2);
  const Extent ragged(hn::Abs(left_m) + grain * All(0.5F), across_m + All(0.35F));
  ground = Blend(ground, Scale(All(lighting.verge), All(1) + grain * All(0.4F)),
                 ragged.In(-kFarAway, half_m + 0.75F));
  const Colours asphalt =
      Scale(All(lighting.asphalt), All(1) + grain * All(0.13F) + patches * All(0.12F));
  ground = Blend(ground, asphalt, across.In(-half_m - 0.2F, half_m + 0.2F));

  const Markings markings = scenery.layout.markings;
  if (markings == Markings::kNone) return ground;
  ground = Blend(ground, All(lighting.white_paint),
                 across.In(half_m - 0.2F, half_m) + across.In(-half_m, 0.2F - half_m));
  if (markings == Markings::kEdgesOnly) return ground;
  Floats centre_line = across.In(-0.1F, 0.1F);
  if (markings == Markings::kDashedWhite) {
    const Floats along_m =
        Length(forward_y * pixel_m, forward_y * y_spread_m + forward_x * All(line.x_spread_m));
    centre_line *=
        Extent(Load(canvas.road_along_m, x), along_m + All(0.01F)).InStripes(0, 3, kDashPeriodM);
  }
  return Blend(
      ground,
      All(markings == Markings::kSolidYellow ? lighting.yellow_paint : lighting.white_paint),
      centre_line);
}

}  // namespace

void PaintSkyKernel(const Lighting& lighting, int end_row, Canvas& canvas) {
  for (int row = canvas.window.top; row < canvas.window.bottom; ++row) {
    if (row < end_row) PaintSkyRow(lighting, row, canvas);
    for (int x = canvas.window.left; x < canvas.window.right; x += kLanes) {
      Store(All(kFarAway), canvas.planes[3], row * canvas.stride + x);
    }
  }
}

void PaintGroundKernel(const Scenery& scenery, const GroundLine& line,
                       std::span<const RoadSpan> spans, std::span<const Shadow> shadows,
                       Canvas& canvas) {
  const Lighting& lighting = scenery.lighting;
  LayRoad(line, spans, canvas);
  const float pixel_m = std::max(line.depth * canvas.pixel_slope, line.x_spread_m);
  constexpr std::array kFeaturesM{0.125F, 0.5F, 2.0F, 16.0F};
  auto& sizes = canvas.noise;
  for (std::size_t i = 0; i < sizes.size(); ++i)
    DrawNoise(canvas, {canvas.texture_origin_m, line.x_m, line.depth, pixel_m}, kFeaturesM[i],
              sizes[i]);
  // The ground ends at the foot of the hills, and must not be hazier than they are.
  const Floats hazy = All(1 - lighting.Clearness(std::min(line.depth, 350.0F)));

  for (int x = canvas.window.left; x < canvas.window.right; x += kLanes) {
    const Floats y_m = Load(canvas.column_slopes, x) * All(line.depth);
    const Floats grain = Load(sizes[0], x) + Load(sizes[1], x) * All(0.6F);
    const Floats patches = Load(sizes[2], x) * All(0.6F) + Load(sizes[3], x);
    Colours colour =
        Blend(All(lighting.grass), All(lighting.dry_grass), Saturate(patches + All(0.35F)));
    colour = AddRoad(scenery, line, canvas, x, Scale(colour, All(1) + grain * All(0.38F)), grain,
                     patches);

    Floats shade = All(0);
    for (const Shadow& shadow : shadows) {
      const float ahead = (line.x_m - shadow.x_m) / shadow.radius_m;
      const Floats aside = (y_m - All(shadow.y_m)) * All(1 / shadow.radius_m);
      const Floats inside =
          Saturate((All(1 - ahead * ahead) - aside * aside) * (All(2.5F) + grain * All(2)));
      shade = hn::Max(shade, inside * All(Detail(pixel_m, shadow.radius_m)));
    }
    colour = Blend(Scale(colour, All(1) - shade * All(lighting.shadow_strength)),
                   All(lighting.haze), hazy);

    const int at = line.row * canvas.stride + x;
    StoreColours(
        line.weight == 1 ? colour : Blend(LoadColours(canvas, at), colour, All(line.weight)),
        canvas, at);
  }
}

void DevelopKernel(const Canvas& canvas, Image& image) {
  const hn::Rebind<std::uint8_t, decltype(kFloats)> bytes;
  const auto to_bytes = [&](Floats values) HWY_ATTR {
    return hn::DemoteTo(bytes, hn::ConvertTo(kInts, values * All(255) + All(0.5F)));
  };
  std::array<std::uint8_t, std::size_t{3} * kLanes> last{};
  for (int row = canvas.window.top; row < canvas.window.bottom; ++row) {
    for (int x = canvas.window.left; x < canvas.window.right; x += kLanes) {
      const Colours colour = LoadColours(canvas, row * canvas.stride + x);
      const int count = canvas.window.right - x;
      hn::StoreInterleaved3(to_bytes(colour.r), to_bytes(colour.g), to_bytes(colour.b), bytes,
                            count >= kLanes ? image.Pixel(x, row) : last.data());
      if (count < kLanes) std::copy_n(last.begin(), 3 * count, image.Pixel(x, row));
    }
  }
}

}  // namespace skidpad::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace skidpad {

constexpr std::array<std::int32_t, std::size_t{kNoiseSize} * kNoiseSize> kNoiseCorners = [] {
  std::array<std::int32_t, std::size_t{kNoiseSize} * kNoiseSize> corners{};
  constexpr unsigned kSize = kNoiseSize;
  for (unsigned cell = 0; cell < corners.size(); ++cell) {
    std::uint32_t packed = 0;
    for (unsigned corner = 0; corner < 4; ++corner) {
      const unsigned column = (cell + corner % 2) % kSize;
      const unsigned row = (cell / kSize + corner / 2) % kSize;
      packed |= static_cast<std::uint32_t>(MixBits(kGoldenGamma * (1 + row * kSize + column)) % 256)
                << (8 * corner);
    }
    corners[cell] = static_cast<std::int32_t>(packed);
  }
  return corners;
}();

HWY_EXPORT(PaintSkyKernel);
HWY_EXPORT(PaintGroundKernel);
HWY_EXPORT(PaintPanelKernel);
HWY_EXPORT(DevelopKernel);

void PaintSky(const Lighting& lighting, int end_row, Canvas& canvas) {
  HWY_DYNAMIC_DISPATCH(PaintSkyKernel)(lighting, end_row, canvas);
}

void PaintGround(const Scenery& scenery, const GroundLine& line, std::span<const RoadSpan> spans,
                 std::span<const Shadow> shadows, Canvas& canvas) {
  HWY_DYNAMIC_DISPATCH(PaintGroundKernel)(scenery, line, spans, shadows, canvas);
}

void PaintPanel(const Lighting& lighting, const PlacedPanel& placed, Canvas& canvas) {
  HWY_DYNAMIC_DISPATCH(PaintPanelKernel)(lighting, placed, canvas);
}

void Develop(const Canvas& canvas, Image& image) {
  HWY_DYNAMIC_DISPATCH(DevelopKernel)(canvas, image);
}

}  // namespace skidpad
#endif
