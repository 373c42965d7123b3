// Shades upright panels. Highway includes this once for each instruction set.
#if defined(SKIDPAD_SHADING_PANELS) == defined(HWY_TARGET_TOGGLE)
#ifdef SKIDPAD_SHADING_PANELS
#undef SKIDPAD_SHADING_PANELS
#else
#define SKIDPAD_SHADING_PANELS
#endif

#include "skidpad/sim/shading_tools-inl.h"

HWY_BEFORE_NAMESPACE();
namespace skidpad::HWY_NAMESPACE {

// Where pixels meet a panel, in metres from its left end and up from the ground.
struct PanelPoints {
  Floats across_m, up_m;
  Floats pixel_across_m, pixel_up_m;

  [[nodiscard]] HWY_INLINE Extent Across() const { return {across_m, pixel_across_m}; }
  [[nodiscard]] HWY_INLINE Extent Up() const { return {up_m, pixel_up_m}; }
  // Covers half a pixel more at both ends, so that no crack shows where panels join.
  [[nodiscard]] HWY_INLINE Floats JoinedCover(float width_m) const {
    return Saturate(hn::Min(across_m, All(width_m) - across_m) / pixel_across_m + All(1));
  }
};

struct Paint {
  Colours colour;
  Floats cover;
};

template <bool kConifer>
HWY_INLINE Paint ShadeTree(const Lighting& lighting, const PlacedPanel& placed,
                           const PanelPoints& at) {
  const Panel& tree = *placed.panel;
  const float radius_m = placed.width_m / 2;
  const float crown_base_m = tree.top_m * (kConifer ? 0.14F : 0.22F);
  const Floats aside = at.across_m * All(1 / radius_m) - All(1);
  const Floats rise = (at.up_m - All(crown_base_m)) * All(1 / (tree.top_m - crown_base_m));
  const Floats detail = Saturate(All(1.6F) - at.pixel_up_m * All(2.4F));
  const Floats clumps = detail * Noise(at.across_m * All(1.5F) + All(tree.variety),
                                       at.up_m * All(kConifer ? 2.2F : 1.5F));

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
      at.Across().In(radius_m - trunk_m, radius_m + trunk_m) * at.Up().In(0, tree.top_m / 2);
  const Floats cover = Blend(trunk, All(1), crown);
  const Colours leaves =
      Scale(All(tree.colour), All(0.72F) + rise * All(0.5F) + clumps * All(0.55F));
  return {
      Blend(All(lighting.light * Rgb{0.28F, 0.21F, 0.15F}), leaves, crown / (cover + All(1e-6F))),
      cover};
}

HWY_INLINE Paint ShadeBarrier(const Lighting& /*lighting*/, const PlacedPanel& placed,
                              const PanelPoints& at) {
  const Extent up = at.Up();
  const Floats rail = up.In(0.45F, placed.panel->top_m);
  const Floats posts = up.In(0, 0.45F) * at.Across().InStripes(0.9F, 1.05F, placed.width_m / 2);
  const Floats dark = (posts + up.In(0.58F, 0.66F)) / (rail + posts + All(1e-6F));
  return {Scale(All(placed.panel->colour), All(1) - dark * All(0.45F)),
          (rail + posts) * at.JoinedCover(placed.width_m)};
}

HWY_INLINE Paint ShadeWall(const Lighting& lighting, const PlacedPanel& placed,
                           const PanelPoints& at) {
  const Panel& wall = *placed.panel;
  const Extent up = at.Up();
  const Floats windows = at.Across().InStripes(0.85F, 2.15F, 3) * up.InStripes(1.1F, 2.5F, 3);
  Colours colour =
      Blend(All(wall.colour), All(lighting.zenith * 0.25 + lighting.light * 0.08), windows);
  colour = Blend(colour, All(wall.colour * Rgb{0.5F, 0.4F, 0.38F}),
                 up.In(wall.top_m - 0.7F, 1e3F) + up.In(-1e3F, 0.3F));
  return {colour, up.In(0, wall.top_m) * at.JoinedCover(placed.width_m)};
}

HWY_INLINE Paint ShadePlain(const Lighting& /*lighting*/, const PlacedPanel& placed,
                            const PanelPoints& at) {
  const Panel& panel = *placed.panel;
  return {All(panel.colour),
          at.Across().In(0, placed.width_m) * at.Up().In(panel.bottom_m, panel.top_m)};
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
HWY_INLINE Paint ShadePicture(const Lighting& lighting, const PlacedPanel& placed,
                              const PanelPoints& at) {
  const Panel& panel = *placed.panel;
  const Texture& texture = *placed.texture;
  const Floats columns_per_m = All(static_cast<float>(texture.width) / placed.width_m);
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
  const Floats inside = ShadePlain(lighting, placed, at).cover;
  if constexpr (!kCutout) return {lit, inside};
  const Floats cover =
      blended([](Ints texel) HWY_ATTR { return ByteOf<3>(texel); }) * All(1.0F / 255);
  const Floats gain = All(1) / hn::Max(cover, All(0.01F));
  return {{Saturate(lit.r * gain), Saturate(lit.g * gain), Saturate(lit.b * gain)}, inside * cover};
}

template <Paint (*kShade)(const Lighting&, const PlacedPanel&, const PanelPoints&)>
void PaintWith(const Lighting& lighting, const PlacedPanel& placed, Canvas& canvas) {
  const auto [across_x, across_y] = placed.across;
  const float plane = across_x * placed.left[1] - across_y * placed.left[0];
  const float start_m = across_x * placed.left[0] + across_y * placed.left[1];
  const Floats pixel_slope = All(canvas.pixel_slope);

  for (int row = placed.pixels.top; row < placed.pixels.bottom; ++row) {
    const RowRay ray = canvas.rows[row];
    for (int x = placed.pixels.left; x < placed.pixels.right; x += kLanes) {
      const int at = row * canvas.stride + x;
      const Floats slope = Load(canvas.column_slopes, x);
      const Floats per_approach = All(1) / (All(across_x) * slope - All(across_y * ray.forward));
      const Floats depth = All(plane) * per_approach;
      const Floats nearest = Load(canvas.planes[3], at);
      const auto seen =
          hn::And(hn::FirstN(kFloats, static_cast<std::size_t>(placed.pixels.right - x)),
                  hn::And(depth > All(0), depth < nearest));
      if (hn::AllFalse(kFloats, seen)) continue;

      // Unseen lanes get harmless values, so that none divides by zero or indexes a texture
      // wrongly.
      const Floats safe_depth = hn::IfThenElse(seen, depth, All(1));
      const Floats stretch = hn::IfThenElse(seen, hn::Abs(per_approach), All(1));
      const Floats pixel_m = safe_depth * pixel_slope;
      const PanelPoints points{
          .across_m =
              safe_depth * (All(across_x * ray.forward) + All(across_y) * slope) - All(start_m),
          .up_m = All(canvas.camera_height_m) + safe_depth * All(ray.up),
          .pixel_across_m = pixel_m * stretch * All(std::abs(ray.forward)) + All(1e-4F),
          .pixel_up_m = pixel_m * (All(1) + stretch * All(std::abs(across_x * ray.up)))};
      const Paint paint = kShade(lighting, placed, points);

      const Floats fog = safe_depth * All(lighting.extinction_per_m);
      const Floats clearness =
          All(1) / (All(1) + fog * (All(1) + fog * (All(0.5F) + fog * All(1.0F / 6))));
      const Floats cover = hn::IfThenElseZero(seen, paint.cover * All(placed.opacity));
      StoreColours(
          Blend(LoadColours(canvas, at), Blend(All(lighting.haze), paint.colour, clearness), cover),
          canvas, at);
      // Panels come far to near, and the depth settles only those that this order gets wrong. Its
      // slack lets panels that share an edge blend there.
      Store(hn::IfThenElse(cover > All(0.9F), depth + points.pixel_across_m * All(2), nearest),
            canvas.planes[3], at);
    }
  }
}

inline void PaintPanelKernel(const Lighting& lighting, const PlacedPanel& placed, Canvas& canvas) {
  switch (placed.panel->kind) {
    case PanelKind::kLeafyTree:
      PaintWith<ShadeTree<false>>(lighting, placed, canvas);
      break;
    case PanelKind::kConifer:
      PaintWith<ShadeTree<true>>(lighting, placed, canvas);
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
