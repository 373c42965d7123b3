// Shades upright panels. Highway includes this once for each instruction set.
#if defined(SKIDPAD_SHADING_PANELS) == defined(HWY_TARGET_TOGGLE)
#ifdef SKIDPAD_SHADING_PANELS
#undef SKIDPAD_SHADING_PANELS
#else
#define SKIDPAD_SHADING_PANELS
#endif

#include "skidpad/sim/shading_noise-inl.h"

HWY_BEFORE_NAMESPACE();
namespace skidpad::HWY_NAMESPACE {

// Where pixels meet a panel, in metres from its left end and up from the ground.
struct PanelPoints {
  Floats across_m, up_m;
  Floats pixel_across_m, pixel_up_m;
  hn::Mask<decltype(kFloats)> seen;
  Floats depth, safe_depth;
  Floats clumps;  // Of a tree's leaves.

  [[nodiscard]] HWY_INLINE Extent Across() const { return {across_m, pixel_across_m}; }
  [[nodiscard]] HWY_INLINE Extent Up() const { return {up_m, pixel_up_m}; }
  // Covers half a pixel more at both ends, so that no crack shows where panels join.
  [[nodiscard]] HWY_INLINE Floats JoinedCover(float width_m) const {
    return Saturate(hn::Min(across_m, All(width_m) - across_m) / pixel_across_m + All(1));
  }
};

// All that shading a panel reads.
struct PanelLook {
  Panel panel;
  float width_m;
  const Texture* texture;
  Rgb bark, glass;
};

struct Paint {
  Colours colour;
  Floats cover;
};

HWY_INLINE Floats ClumpsOf(const Panel& tree, const PanelPoints& at) {
  const Floats detail = Saturate(All(1.6F) - at.pixel_up_m * All(2.4F));
  const auto has_detail = hn::And(at.seen, detail > All(0));
  if (hn::AllFalse(kFloats, has_detail)) return All(0);
  return detail * NoiseAcross(at.across_m * All(1.5F) + All(tree.variety),
                              at.up_m * All(tree.kind == PanelKind::kConifer ? 2.2F : 1.5F),
                              has_detail);
}

template <bool kConifer>
HWY_INLINE Paint ShadeTree(const PanelLook& look, const PanelPoints& at) {
  const Panel& tree = look.panel;
  const float radius_m = look.width_m / 2;
  const float crown_base_m = tree.top_m * (kConifer ? 0.14F : 0.22F);
  const Floats aside = at.across_m * All(1 / radius_m) - All(1);
  const Floats rise = (at.up_m - All(crown_base_m)) * All(1 / (tree.top_m - crown_base_m));
  const Floats clumps = at.clumps;

  Floats inside_m;
  if constexpr (kConifer) {
    const Floats flank = (All(1) - rise) * (All(0.8F) + clumps * All(0.4F)) - hn::Abs(aside);
    inside_m =
        hn::Min(flank * All(radius_m), at.up_m - All(crown_base_m + 0.2F) + clumps * All(0.4F));
  } else {
    inside_m =
        (All(0.86F) + clumps * All(0.28F) - Length(aside, rise * All(2) - All(1))) * All(radius_m);
  }
  const Floats crown = Saturate(inside_m / (at.pixel_up_m + All(0.04F)) + All(0.5F));
  const float trunk_m = 0.022F * tree.top_m;
  const Floats trunk =
      hn::AllTrue(kFloats, at.Up().low >= All(tree.top_m / 2))
          ? All(0)
          : at.Across().In(radius_m - trunk_m, radius_m + trunk_m) * at.Up().In(0, tree.top_m / 2);
  const Floats cover = Blend(trunk, All(1), crown);
  const Colours leaves =
      Scale(All(tree.colour), All(0.72F) + rise * All(0.5F) + clumps * All(0.55F));
  return {Blend(All(look.bark), leaves, crown / (cover + All(1e-6F))), cover};
}

HWY_INLINE Paint ShadeBarrier(const PanelLook& look, const PanelPoints& at) {
  const Extent up = at.Up();
  const Floats rail = up.In(0.45F, look.panel.top_m);
  const Floats posts = up.In(0, 0.45F) * at.Across().InStripes(0.9F, 1.05F, look.width_m / 2);
  const Floats dark = (posts + up.In(0.58F, 0.66F)) / (rail + posts + All(1e-6F));
  return {Scale(All(look.panel.colour), All(1) - dark * All(0.45F)),
          (rail + posts) * at.JoinedCover(look.width_m)};
}

HWY_INLINE Paint ShadeWall(const PanelLook& look, const PanelPoints& at) {
  const Panel& wall = look.panel;
  const Extent up = at.Up();
  const Floats windows = at.Across().InStripes(0.85F, 2.15F, 3) * up.InStripes(1.1F, 2.5F, 3);
  Colours colour = Blend(All(wall.colour), All(look.glass), windows);
  colour = Blend(colour, All(wall.colour * Rgb{0.5F, 0.4F, 0.38F}),
                 up.In(wall.top_m - 0.7F, 1e3F) + up.In(-1e3F, 0.3F));
  return {colour, up.In(0, wall.top_m) * at.JoinedCover(look.width_m)};
}

HWY_INLINE Paint ShadePlain(const PanelLook& look, const PanelPoints& at) {
  const Panel& panel = look.panel;
  return {All(panel.colour),
          at.Across().In(0, look.width_m) * at.Up().In(panel.bottom_m, panel.top_m)};
}

// The two texels along one axis that a pixel overlaps, and its share in the second.
struct TexelPair {
  Ints first, second;
  Floats share;

  HWY_INLINE TexelPair(Floats position, Floats pixel, int count) {
    const Floats last = All(static_cast<float>(count - 1));
    const Floats border = hn::Floor(position + All(0.5F));
    first = hn::ConvertTo(kInts, hn::Clamp(border - All(1), All(0), last));
    second = hn::ConvertTo(kInts, hn::Clamp(border, All(0), last));
    share = Saturate((position - border) / hn::Min(pixel, All(1)) + All(0.5F));
  }
};

template <bool kCutout>
HWY_INLINE Paint ShadePicture(const PanelLook& look, const PanelPoints& at) {
  const Panel& panel = look.panel;
  const Texture& texture = *look.texture;
  const Floats columns_per_m = All(static_cast<float>(texture.width) / look.width_m);
  const Floats rows_per_m =
      All(static_cast<float>(texture.height) / (panel.top_m - panel.bottom_m));
  const TexelPair columns(at.across_m * columns_per_m, at.pixel_across_m * columns_per_m,
                          texture.width);
  const TexelPair rows((All(panel.top_m) - at.up_m) * rows_per_m, at.pixel_up_m * rows_per_m,
                       texture.height);
  const auto packed = [&](Ints column, Ints row) HWY_ATTR {
    return hn::GatherIndex(kInts, texture.texels.data(),
                           row * hn::Set(kInts, texture.width) + column);
  };
  const Ints top_left = packed(columns.first, rows.first);
  const Ints top_right = packed(columns.second, rows.first);
  const Ints bottom_left = packed(columns.first, rows.second);
  const Ints bottom_right = packed(columns.second, rows.second);
  const auto blended = [&](const auto& part) HWY_ATTR {
    return Blend(Blend(part(top_left), part(top_right), columns.share),
                 Blend(part(bottom_left), part(bottom_right), columns.share), rows.share);
  };
  const Colours bytes = blended([](Ints texel) HWY_ATTR {
    return Colours{ByteOf<0>(texel), ByteOf<1>(texel), ByteOf<2>(texel)};
  });
  const Colours light = All(panel.colour * (1.0 / 255));
  const Colours lit{bytes.r * light.r, bytes.g * light.g, bytes.b * light.b};
  const Floats inside = ShadePlain(look, at).cover;
  if constexpr (!kCutout) return {lit, inside};
  const Floats cover =
      blended([](Ints texel) HWY_ATTR { return ByteOf<3>(texel); }) * All(1.0F / 255);
  const Floats gain = All(1) / hn::Max(cover, All(0.01F));
  return {{Saturate(lit.r * gain), Saturate(lit.g * gain), Saturate(lit.b * gain)}, inside * cover};
}

// A level camera's rows all look equally far forward. Then what depends on the column alone is
// worked out once, outside the loop over the rows.
template <Paint (*kShade)(const PanelLook&, const PanelPoints&), bool kIsTree, bool kIsLevel>
HWY_NOINLINE void PaintStrips(const Lighting& lighting, const PlacedPanel& placed, Canvas& canvas) {
  const PanelLook look{*placed.panel, placed.width_m, placed.texture,
                       lighting.light * Rgb{0.28F, 0.21F, 0.15F},
                       lighting.zenith * 0.25 + lighting.light * 0.08};
  const float across_x = placed.across[0];
  const float across_y = placed.across[1];
  const float plane = across_x * placed.left[1] - across_y * placed.left[0];
  const float start_m = across_x * placed.left[0] + across_y * placed.left[1];
  const float pixel_slope = canvas.pixel_slope;
  const float camera_height_m = canvas.camera_height_m;
  const float extinction_per_m = lighting.extinction_per_m;
  const float opacity = placed.opacity;
  const Rgb haze = lighting.haze;
  const PixelWindow pixels{placed.pixels.left, std::max(placed.pixels.top, canvas.window.top),
                           placed.pixels.right,
                           std::min(placed.pixels.bottom, canvas.window.bottom)};
  const int above_band = canvas.window.top * canvas.stride;
  const ColourLines planes(canvas.planes);
  float* const depths = canvas.depths.data();
  const RowRay* const rays = canvas.rows.data();
  const int stride = canvas.stride;

  for (int x = pixels.left; x < pixels.right; x += kLanes) {
    const Floats slope = Load(canvas.column_slopes.data(), x);
    const auto within = hn::FirstN(kFloats, static_cast<std::size_t>(pixels.right - x));
    const auto points_in = [&](int row) HWY_ATTR __attribute__((always_inline)) {
      const RowRay ray{kIsLevel ? 1 : rays[row].forward, rays[row].up};
      const Floats per_approach = All(1) / (All(across_x) * slope - All(across_y * ray.forward));
      const Floats depth = All(plane) * per_approach;
      // Other lanes get harmless values, so that none divides by zero or indexes a texture wrongly.
      const auto ahead = hn::And(within, hn::And(depth > All(0), depth < All(1e9F)));
      const Floats safe_depth = hn::IfThenElse(ahead, depth, All(1));
      const Floats stretch = hn::IfThenElse(ahead, hn::Abs(per_approach), All(1));
      const Floats pixel_m = safe_depth * All(pixel_slope);
      return PanelPoints{
          .across_m =
              safe_depth * (All(across_x * ray.forward) + All(across_y) * slope) - All(start_m),
          .up_m = All(camera_height_m) + safe_depth * All(ray.up),
          .pixel_across_m = pixel_m * stretch * All(std::abs(ray.forward)) + All(1e-4F),
          .pixel_up_m = pixel_m * (All(1) + stretch * All(std::abs(across_x * ray.up))),
          .seen = hn::And(ahead, depth < Load(depths, row * stride + x)),
          .depth = depth,
          .safe_depth = safe_depth};
    };
    // Short loops overlap their rounds better than one long one.
    std::array<Floats, Canvas::kBandRows> clumps;
    for (int row = pixels.top; kIsTree && row < pixels.bottom; ++row)
      clumps[row - pixels.top] = ClumpsOf(look.panel, points_in(row));
    std::array<Paint, Canvas::kBandRows> paints;
    for (int row = pixels.top; row < pixels.bottom; ++row) {
      PanelPoints points = points_in(row);
      if constexpr (kIsTree) points.clumps = clumps[row - pixels.top];
      paints[row - pixels.top] = kShade(look, points);
    }
    for (int row = pixels.top; row < pixels.bottom; ++row) {
      const int at = row * stride + x;
      const PanelPoints points = points_in(row);
      const Floats fog = points.safe_depth * All(extinction_per_m);
      const Floats clearness =
          All(1) / (All(1) + fog * (All(1) + fog * (All(0.5F) + fog * All(1.0F / 6))));
      const Paint& paint = paints[row - pixels.top];
      const Floats cover = hn::IfThenElseZero(points.seen, paint.cover * All(opacity));
      planes.Set(at - above_band, Blend(planes.At(at - above_band),
                                        Blend(All(haze), paint.colour, clearness), cover));
      // Panels come far to near, and the depth settles only those that this order gets wrong. Its
      // slack lets panels that share an edge blend there.
      Store(hn::IfThenElse(cover > All(0.9F), points.depth + points.pixel_across_m * All(2),
                           Load(depths, at)),
            depths, at);
    }
  }
}

template <Paint (*kShade)(const PanelLook&, const PanelPoints&), bool kIsTree = false>
void PaintWith(const Lighting& lighting, const PlacedPanel& placed, Canvas& canvas) {
  if (canvas.rows.front().forward == 1 && canvas.rows.back().forward == 1) {
    PaintStrips<kShade, kIsTree, true>(lighting, placed, canvas);
  } else {
    PaintStrips<kShade, kIsTree, false>(lighting, placed, canvas);
  }
}

inline void PaintPanelKernel(const Lighting& lighting, const PlacedPanel& placed, Canvas& canvas) {
  switch (placed.panel->kind) {
    case PanelKind::kLeafyTree:
      PaintWith<ShadeTree<false>, /*kIsTree=*/true>(lighting, placed, canvas);
      break;
    case PanelKind::kConifer:
      PaintWith<ShadeTree<true>, /*kIsTree=*/true>(lighting, placed, canvas);
      break;
    case PanelKind::kBarrier:
      PaintWith<ShadeBarrier>(lighting, placed, canvas);
      break;
    case PanelKind::kWall:
      PaintWith<ShadeWall>(lighting, placed, canvas);
      break;
    case PanelKind::kPlain:
      PaintWith<ShadePlain>(lighting, placed, canvas);
      break;
    case PanelKind::kPicture:
      PaintWith<ShadePicture<false>>(lighting, placed, canvas);
      break;
    case PanelKind::kCutout:
      PaintWith<ShadePicture<true>>(lighting, placed, canvas);
      break;
  }
}

}  // namespace skidpad::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
