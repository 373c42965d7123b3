#pragma once

#include <optional>

#include "skidpad/base/resize.h"
#include "skidpad/methods/assessment/picture.h"

namespace skidpad::assessment {

enum class Outline { kRectangle, kOctagon, kCircle, kTriangleDown, kTriangleUp, kDiamond };
inline constexpr std::array<std::string_view, 6> kOutlineNames{
    "rectangle", "octagon", "circle", "triangle-down", "triangle-up", "diamond"};

// How far a point is outside an outline that fills the square from -1 to 1.
double DistanceOutside(Outline outline, Vec2 local);

// The object that a task is about. Its local frame runs from -1 to 1 across its box.
struct Sign {
  Area box;
  Outline outline = Outline::kRectangle;

  [[nodiscard]] Vec2 ToLocal(Vec2 place) const {
    const Vec2 offset = place - box.centre();
    return {offset.x / box.half().x, offset.y / box.half().y};
  }
  [[nodiscard]] Vec2 ToPixels(Vec2 local) const {
    return box.centre() + Vec2{local.x * box.half().x, local.y * box.half().y};
  }
  [[nodiscard]] double radius_px() const { return std::min(box.half().x, box.half().y); }
  [[nodiscard]] double CoverAt(Vec2 place) const {
    return Cover(DistanceOutside(outline, ToLocal(place)) * radius_px() + 0.5);
  }
};

// A photo as the model sees it, before its levels are scaled. Effects are drawn on this.
struct View {
  Image image;
  Sign sign;
  std::vector<Area> others;  // The other annotated objects that are in sight.

  // A model that looks only at the middle of a photo may miss the sign. A quarter is enough.
  [[nodiscard]] bool ShowsSign() const;
};

// How a photo is cut down to a model's input.
struct Framing {
  enum class Fit { kCrop, kStretch, kLetterbox };
  static constexpr std::array<std::string_view, 3> kFitNames{"crop", "stretch", "letterbox"};

  int width = 0;
  int height = 0;
  ResizeFilter filter = ResizeFilter::kBilinear;
  Fit fit = Fit::kStretch;
  double crop_share = 1;  // Of the shorter side, for kCrop.
  // An odd margin is split as transformers does it, and otherwise as torchvision does.
  bool rounds_margin_down = false;
};

// Without a box, the sign is taken to fill most of the view. With `crop`, the view is a square
// around the box, and not the model's usual part of the photo.
View MakeView(const Image& photo, const std::optional<Area>& box, Outline outline,
              const std::vector<Area>& others, const Framing& framing, bool crop);

}  // namespace skidpad::assessment
