#include "skidpad/sim/shading.h"

#include <algorithm>

#include "skidpad/base/hash.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "skidpad/sim/shading.cpp"
#include <hwy/foreach_target.h>

#include "skidpad/base/pixels-inl.h"
#include "skidpad/sim/shading_noise-inl.h"
#include "skidpad/sim/shading_panels-inl.h"
#include "skidpad/sim/shading_tools-inl.h"

HWY_BEFORE_NAMESPACE();
namespace skidpad::HWY_NAMESPACE {
namespace {

constexpr float kFarAway = 1e6F;

void PaintSkyRow(const Lighting& lighting, int row, Canvas& canvas) {
  const RowRay ray = canvas.rows[row];
  const float up = std::max(ray.up, 0.001F);
  // Clouds lie on a plane, bent down towards the horizon so that they stay wider than a pixel.
  const float reach = 1 / (up + 0.12F);
  const float pixel = canvas.pixel_slope * reach * std::max(reach, 1.0F);
  const std::array origin{static_cast<float>(lighting.texture_shift_m.x),
                          static_cast<float>(lighting.texture_shift_m.y)};
  const NoiseLine line{origin, reach * ray.forward, reach, pixel};
  const float* banks = DrawNoise(canvas, line, 1.1F, canvas.noise[0]);
  const float* wisps = DrawNoise(canvas, line, 0.3F, canvas.noise[1]);
  const Floats above_ridges = All(0.18F + canvas.pixel_slope);
  const Floats per_pixel = All(1 / canvas.pixel_slope);
  const Colours cloud = All(lighting.cloud);
  const Floats cloud_cover = All(lighting.cloud_cover);
  const std::array ridges{std::pair(canvas.ridge_heights[0].data(), lighting.ridges[0].colour),
                          std::pair(canvas.ridge_heights[1].data(), lighting.ridges[1].colour)};
  const ColourLines horizon(canvas.horizon);
  const ColourLines to_zenith(canvas.to_zenith);
  const ColourLines planes(canvas.planes);
  const int start = canvas.StartInPlanes(row);
  const float* elevations = &canvas.elevations[static_cast<std::size_t>(row) * canvas.stride];
  const float* zenith_shares = &canvas.zenith_shares[static_cast<std::size_t>(row) * canvas.stride];

  for (int x = canvas.window.left, right = canvas.window.right; x < right; x += kLanes) {
    const Floats elevation = Load(elevations, x);
    const Floats density = Load(banks, x) + All(0.35F) * Load(wisps, x) + cloud_cover;
    const Colours low = horizon.At(x);
    const Colours rise = Scale(to_zenith.At(x), Load(zenith_shares, x));
    const Colours clear{low.r + rise.r, low.g + rise.g, low.b + rise.b};
    const Floats cloudy = Saturate(density * All(2.5F));
    Colours colour;
    if (hn::AllTrue(kFloats, elevation > above_ridges)) {
      colour = Blend(clear, cloud, cloudy * All(0.9F));
    } else {
      colour = Blend(clear, cloud, cloudy * hn::Min(NotNegative(elevation) * All(7), All(0.9F)));
      for (const auto& [heights, ridge] : ridges) {
        const Floats below = (Load(heights, x) - elevation) * per_pixel;
        colour = Blend(colour, All(ridge), Saturate(below + All(0.5F)));
      }
    }
    planes.Set(start + x, colour);
  }
}

// By column, for one line on the ground.
struct RoadLines {
  float *left_m, *along_m, *forward_x, *forward_y;
};

// Gives each column the road coordinates of the nearest segment that covers it. Vectors keep to the
// same places, because a load that overlaps part of a recent store must wait for it.
RoadLines LayRoad(float depth, std::span<const RoadSpan> spans, Canvas& canvas) {
  const RoadLines road{canvas.road_left_m.data(), canvas.road_along_m.data(),
                       canvas.road_forward_x.data(), canvas.road_forward_y.data()};
  const float* slopes = canvas.column_slopes.data();
  const int left = canvas.window.left;
  for (int x = left, right = canvas.window.right; x < right; x += kLanes)
    Store(All(kFarAway), road.left_m, x);
  for (const RoadSpan span : spans) {
    for (int x = left + (span.first_column - left) / kLanes * kLanes; x < span.end_column;
         x += kLanes) {
      const Ints columns = hn::Iota(kInts, 0) + hn::Set(kInts, x);
      const auto covered = hn::AndNot(columns < hn::Set(kInts, span.first_column),
                                      columns < hn::Set(kInts, span.end_column));
      const Floats y_m = Load(slopes, x) * All(depth);
      const Floats left_m = All(span.left_m) + All(span.forward_x) * y_m;
      const auto nearer = hn::And(hn::RebindMask(kFloats, covered),
                                  hn::Abs(left_m) < hn::Abs(Load(road.left_m, x)));
      const auto keep = [&](Floats values, float* target) HWY_ATTR {
        Store(hn::IfThenElse(nearer, values, Load(target, x)), target, x);
      };
      keep(left_m, road.left_m);
      keep(All(span.along_m) + All(span.forward_y) * y_m, road.along_m);
      keep(All(span.forward_x), road.forward_x);
      keep(All(span.forward_y), road.forward_y);
    }
  }
  return road;
}

// How much of the sun each column lacks, in `shades` or elsewhere.
const float* CastShadows(const Canvas& canvas, const GroundLine& line, float pixel_m,
                         std::span<const Shadow> shadows, const float* fine, const float* coarse,
                         float* shades) {
  const float* slopes = canvas.column_slopes.data();
  const float* before = canvas.zeros.data();
  const Floats depth = All(line.depth);
  for (const Shadow shadow : shadows) {
    const float detail = Detail(pixel_m, shadow.radius_m);
    if (detail == 0) continue;
    const float ahead = (line.x_m - shadow.x_m) / shadow.radius_m;
    for (int x = canvas.window.left, right = canvas.window.right; x < right; x += kLanes) {
      const Floats grain = Load(fine, x) + Load(coarse, x) * All(0.6F);
      const Floats aside = (Load(slopes, x) * depth - All(shadow.y_m)) * All(1 / shadow.radius_m);
      const Floats inside =
          Saturate((All(1 - ahead * ahead) - aside * aside) * (All(2.5F) + grain * All(2)));
      Store(hn::Max(Load(before, x), inside * All(detail)), shades, x);
    }
    before = shades;
  }
  return before;
}

// The shares of a vector's pixels that each part of the road covers.
struct RoadCover {
  Floats verge, asphalt, edge_lines, centre_line;
};

HWY_INLINE RoadCover CoverOfRoad(const RoadLayout& layout, const GroundLine& line,
                                 const RoadLines& road, int x, Floats slope, Floats pixel_m,
                                 Floats grain) {
  const Floats left_m = Load(road.left_m, x);
  const Floats forward_x = Load(road.forward_x, x);
  const Floats forward_y = Load(road.forward_y, x);
  const Floats y_spread_m = slope * All(line.depth * line.depth_spread);
  const Floats across_m =
      Length(forward_x * pixel_m, forward_x * y_spread_m - forward_y * All(line.x_spread_m));
  const Extent across(left_m, across_m + All(0.01F));

  const auto half_m = static_cast<float>(layout.width_m / 2);
  const Extent ragged(hn::Abs(left_m) + grain * All(0.5F), across_m + All(0.35F));
  RoadCover cover{ragged.In(-kFarAway, half_m + 0.75F), across.In(-half_m - 0.2F, half_m + 0.2F),
                  across.In(half_m - 0.2F, half_m) + across.In(-half_m, 0.2F - half_m),
                  across.In(-0.1F, 0.1F)};
  if (layout.markings == Markings::kDashedWhite) {
    const Floats along_m =
        Length(forward_y * pixel_m, forward_y * y_spread_m + forward_x * All(line.x_spread_m));
    cover.centre_line *=
        Extent(Load(road.along_m, x), along_m + All(0.01F)).InStripes(0, 3, kDashPeriodM);
  }
  return cover;
}

HWY_INLINE Colours AddRoad(const Lighting& lighting, Markings markings, const RoadCover& cover,
                           Colours ground, Floats grain, Floats patches) {
  ground = Blend(ground, Scale(All(lighting.verge), All(1) + grain * All(0.4F)), cover.verge);
  const Colours asphalt =
      Scale(All(lighting.asphalt), All(1) + grain * All(0.13F) + patches * All(0.12F));
  ground = Blend(ground, asphalt, cover.asphalt);
  if (markings == Markings::kNone) return ground;
  ground = Blend(ground, All(lighting.white_paint), cover.edge_lines);
  if (markings == Markings::kEdgesOnly) return ground;
  return Blend(
      ground,
      All(markings == Markings::kSolidYellow ? lighting.yellow_paint : lighting.white_paint),
      cover.centre_line);
}

}  // namespace

void PaintSkyKernel(const Lighting& lighting, int end_row, Canvas& canvas) {
  const PixelWindow window = canvas.window;
  for (int x = window.left; x < window.right; x += kLanes) {
    const Colours low =
        Blend(All(lighting.haze), All(lighting.glow), Load(canvas.sunward.data(), x));
    const Colours high = All(lighting.zenith);
    ColourLines(canvas.horizon).Set(x, low);
    ColourLines(canvas.to_zenith).Set(x, {high.r - low.r, high.g - low.g, high.b - low.b});
  }
  for (int row = window.top; row < window.bottom; ++row) {
    if (row < end_row) PaintSkyRow(lighting, row, canvas);
    float* depths = &canvas.depths[static_cast<std::size_t>(row) * canvas.stride];
    for (int x = window.left; x < window.right; x += kLanes) Store(All(kFarAway), depths, x);
  }
}

void PaintGroundKernel(const Scenery& scenery, const GroundLine& given,
                       std::span<const RoadSpan> spans, std::span<const Shadow> shadows,
                       Canvas& canvas) {
  const Lighting& lighting = scenery.lighting;
  const RoadLayout layout = scenery.layout;
  const GroundLine line = given;
  const RoadLines road = LayRoad(line.depth, spans, canvas);
  const float across_m = line.depth * canvas.pixel_slope;
  const float pixel_m = std::max(across_m, line.x_spread_m);
  constexpr std::array kFeaturesM{0.125F, 0.5F, 2.0F, 16.0F};
  std::array<const float*, 4> sizes{};
  for (std::size_t i = 0; i < sizes.size(); ++i) {
    sizes[i] = DrawNoise(canvas, {canvas.texture_origin_m, line.x_m, line.depth, pixel_m},
                         kFeaturesM[i], canvas.noise[i]);
  }
  const float* shades =
      CastShadows(canvas, line, pixel_m, shadows, sizes[0], sizes[1], canvas.shades.data());
  // The ground ends at the foot of the hills, and must not be hazier than they are.
  const Floats hazy = All(1 - lighting.Clearness(std::min(line.depth, 350.0F)));
  const float* slopes = canvas.column_slopes.data();
  const ColourLines planes(canvas.planes);
  const int start = canvas.StartInPlanes(line.row);

  const auto grain_at = [&](int x)
                            HWY_ATTR { return Load(sizes[0], x) + Load(sizes[1], x) * All(0.6F); };
  const auto has_road = [&](int x) HWY_ATTR {
    return !hn::AllFalse(kFloats, Load(road.left_m, x) < All(kFarAway));
  };
  // Short loops overlap their rounds better than one long one.
  constexpr int kVectors = 16;
  std::array<RoadCover, kVectors> covers;
  std::array<Colours, kVectors> colours;
  for (int left = canvas.window.left; left < canvas.window.right; left += kVectors * kLanes) {
    const int right = std::min(canvas.window.right, left + kVectors * kLanes);
    for (int x = left, i = 0; x < right; x += kLanes, ++i) {
      if (has_road(x))
        covers[i] = CoverOfRoad(layout, line, road, x, Load(slopes, x), All(across_m), grain_at(x));
    }
    for (int x = left, i = 0; x < right; x += kLanes, ++i) {
      const Floats grain = grain_at(x);
      const Floats patches = Load(sizes[2], x) * All(0.6F) + Load(sizes[3], x);
      const Colours grass =
          Scale(Blend(All(lighting.grass), All(lighting.dry_grass), Saturate(patches + All(0.35F))),
                All(1) + grain * All(0.38F));
      colours[i] = has_road(x)
                       ? AddRoad(lighting, layout.markings, covers[i], grass, grain, patches)
                       : grass;
    }
    for (int x = left, i = 0; x < right; x += kLanes, ++i) {
      const Colours colour =
          Blend(Scale(colours[i], All(1) - Load(shades, x) * All(lighting.shadow_strength)),
                All(lighting.haze), hazy);
      planes.Set(start + x,
                 line.weight == 1 ? colour : Blend(planes.At(start + x), colour, All(line.weight)));
    }
  }
}

void DevelopKernel(const Canvas& canvas, Image& image) {
  const PixelWindow window = canvas.window;
  for (int row = window.top; row < window.bottom; ++row) {
    const int start = canvas.StartInPlanes(row);
    const std::array lines{&canvas.planes[0][start], &canvas.planes[1][start],
                           &canvas.planes[2][start]};
    std::uint8_t* bytes = image.Pixel(window.left, row);
    for (int x = window.left; x < window.right; x += kLanes, bytes += std::ptrdiff_t{3} * kLanes) {
      const auto level = [&](int channel) HWY_ATTR {
        return hn::ConvertInRangeTo(
            kInts, hn::Min(NotNegative(Load(lines[channel], x) * All(255) + All(0.5F)), All(255)));
      };
      PixelPacker::Write(level(0), level(1), level(2), window.right - x, bytes);
    }
  }
}

}  // namespace skidpad::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace skidpad {

namespace {

constexpr std::uint8_t NoiseLevel(std::size_t column, std::size_t row) {
  return MixBits(kGoldenGamma * (1 + row % kNoiseSize * kNoiseSize + column % kNoiseSize)) % 256;
}

}  // namespace

constexpr NoiseTable kNoiseCorners = [] {
  NoiseTable corners{};
  for (std::size_t cell = 0; cell < corners.size(); ++cell) {
    std::uint32_t packed = 0;
    for (unsigned corner = 0; corner < 4; ++corner) {
      packed |= std::uint32_t{NoiseLevel(cell % kNoiseStride + corner % 2,
                                         cell / kNoiseStride + corner / 2)}
                << (8 * corner);
    }
    corners[cell] = static_cast<std::int32_t>(packed);
  }
  return corners;
}();

const std::array<NoiseStrip, kNoiseSize> kNoiseStrips = []() noexcept {
  std::array<NoiseStrip, kNoiseSize> strips{};
  for (std::size_t first = 0; first < strips.size(); ++first) {
    NoiseStrip& strip = strips[first];
    for (std::size_t i = 0; i < strip.levels.size(); ++i) {
      const std::size_t column = first + i % kNoiseBlockColumns;
      strip.levels[i] = NoiseLevel(column, i / kNoiseBlockColumns);
      strip.rises[i] =
          static_cast<float>(NoiseLevel(column + 1, i / kNoiseBlockColumns)) - strip.levels[i];
    }
  }
  return strips;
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
