#include "skidpad/methods/assessment/view.h"

namespace skidpad::assessment {
namespace {

constexpr double kCropOverBox = 1.3;
constexpr double kUnboxedShare = 0.85;

// Where a stretch of `length` around `centre` begins and ends, once it is pushed inside.
std::pair<int, int> Stretch(double centre, double length, int limit) {
  const int size = static_cast<int>(std::clamp<double>(std::round(length), 1, limit));
  const int start =
      static_cast<int>(std::clamp<double>(std::round(centre - size / 2.0), 0, limit - size));
  return {start, start + size};
}

PixelWindow SquareAround(const Area& box, const Image& photo) {
  const double side = 2 * kCropOverBox * std::max(box.half().x, box.half().y);
  const auto [left, right] = Stretch(box.centre().x, side, photo.width);
  const auto [top, bottom] = Stretch(box.centre().y, side, photo.height);
  return {left, top, right, bottom};
}

// The size at which the photo just covers the input and its margin.
std::pair<int, int> CoveringSize(const Image& photo, const Framing& framing) {
  const double width = std::floor(framing.width / framing.crop_share);
  const double height = std::floor(framing.height / framing.crop_share);
  const auto side = [](double length) { return static_cast<int>(std::min(length, 2e9)); };
  return {side(std::max(width, height * photo.width / photo.height)),
          side(std::max(height, width * photo.height / photo.width))};
}

std::pair<int, int> FittingSize(const Image& photo, const Framing& framing) {
  const double scale =
      std::min(1.0 * framing.width / photo.width, 1.0 * framing.height / photo.height);
  const auto side = [&](int pixels) {
    return std::max(1, static_cast<int>(std::lround(pixels * scale)));
  };
  return {side(photo.width), side(photo.height)};
}

// As Resize, with YOLO's grey where `kept` reaches beyond the picture.
Image Padded(const Image& photo, const PixelWindow& source, int width, int height,
             const PixelWindow& kept, ResizeFilter filter) {
  const PixelWindow inside{std::max(kept.left, 0), std::max(kept.top, 0),
                           std::min(kept.right, width), std::min(kept.bottom, height)};
  Image part = Resize(photo, source, width, height, inside, filter);
  if (inside == kept) return part;
  Image whole(kept.width(), kept.height());
  std::ranges::fill(whole.bytes, 114);
  for (int y = 0; y < part.height; ++y)
    std::copy(part.Pixel(0, y), part.Pixel(part.width, y),
              whole.Pixel(inside.left - kept.left, inside.top - kept.top + y));
  return whole;
}

}  // namespace

double DistanceOutside(Outline outline, Vec2 local) {
  const double x = std::abs(local.x);
  const double y = std::abs(local.y);
  const double down = outline == Outline::kTriangleUp ? -local.y : local.y;
  switch (outline) {
    case Outline::kRectangle:
      break;
    case Outline::kOctagon:
      return std::max({x, y, (x + y) / std::numbers::sqrt2}) - 1;
    case Outline::kCircle:
      return Norm(local) - 1;
    case Outline::kTriangleDown:
    case Outline::kTriangleUp:
      return std::max(-down - 1, (2 * x + down - 1) / std::sqrt(5.0));
    case Outline::kDiamond:
      return (x + y - 1) / std::numbers::sqrt2;
  }
  return std::max(x, y) - 1;
}

bool View::ShowsSign() const {
  return sign.box.Within({{}, {1.0 * image.width, 1.0 * image.height}}).size() >
         sign.box.size() / 4;
}

View MakeView(const Image& photo, const std::optional<Area>& box, Outline outline,
              const std::vector<Area>& others, const Framing& framing, bool crop) {
  const bool cropped = crop && box;
  const PixelWindow source = cropped ? SquareAround(*box, photo) : photo.Whole();
  const auto [width, height] = cropped || framing.fit == Framing::Fit::kStretch
                                   ? std::pair(framing.width, framing.height)
                               : framing.fit == Framing::Fit::kCrop ? CoveringSize(photo, framing)
                                                                    : FittingSize(photo, framing);
  const auto margin = [&](int spare) {
    return framing.rounds_margin_down ? spare / 2 : static_cast<int>(std::nearbyint(spare / 2.0));
  };
  const int left = margin(width - framing.width);
  const int top = margin(height - framing.height);
  const Vec2 scale{1.0 * width / source.width(), 1.0 * height / source.height()};
  const auto moved = [&](Vec2 point) {
    return Vec2{(point.x - source.left) * scale.x - left, (point.y - source.top) * scale.y - top};
  };
  const Area whole{{}, {1.0 * framing.width, 1.0 * framing.height}};
  View view{Padded(photo, source, width, height,
                   {left, top, left + framing.width, top + framing.height}, framing.filter),
            {box ? Area{moved(box->low), moved(box->high)}
                 : Area::Around(whole.centre(), whole.half() * kUnboxedShare),
             outline}};
  for (const Area& other : others) {
    const Area seen = Area{moved(other.low), moved(other.high)}.Within(whole);
    // One that lies mostly on the sign could not be removed without it.
    if (seen.size() >= 4 && seen.Within(view.sign.box).size() < seen.size() / 2)
      view.others.push_back(seen);
  }
  return view;
}

}  // namespace skidpad::assessment
