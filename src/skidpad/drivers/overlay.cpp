#include "skidpad/drivers/overlay.h"

#include "skidpad/sim/projection.h"

namespace skidpad {
namespace {

using Tint = std::array<double, 3>;
// Neither is a colour of the road, its paint or its verge.
constexpr Tint kMaskTint{255, 40, 200};
constexpr Tint kPathTint{0, 235, 255};

void Blend(std::uint8_t* pixel, const Tint& tint, double share) {
  for (std::size_t c = 0; c < 3; ++c)
    pixel[c] = static_cast<std::uint8_t>(std::lround(std::lerp<double>(pixel[c], tint[c], share)));
}

void DrawStroke(Vec2 from, Vec2 to, double radius, Image& frame) {
  const auto span = [&](double a, double b, int size) {
    return std::pair{static_cast<int>(std::clamp<double>(std::min(a, b) - radius - 1, 0, size)),
                     static_cast<int>(std::clamp<double>(std::max(a, b) + radius + 2, 0, size))};
  };
  const auto [left, right] = span(from.x, to.x, frame.width);
  const auto [top, bottom] = span(from.y, to.y, frame.height);
  for (int y = top; y < bottom; ++y) {
    for (int x = left; x < right; ++x) {
      const double cover = radius + 0.5 - DistanceToSegment({x + 0.5, y + 0.5}, from, to);
      Blend(frame.Pixel(x, y), kPathTint, std::clamp(cover, 0.0, 1.0));
    }
  }
}

}  // namespace

void DrawOverlay(const Decoder& decoder, std::span<const float> values, std::span<const Vec2> path,
                 const Camera& camera, Image& frame) {
  for (int y = 0; y < frame.height; ++y) {
    for (int x = 0; x < frame.width; ++x) {
      if (decoder.Marks(values, {(x + 0.5) / frame.width, (y + 0.5) / frame.height}))
        Blend(frame.Pixel(x, y), kMaskTint, 0.5);
    }
  }
  const double zoom = static_cast<double>(frame.width) / camera.width;
  const double radius = std::max(0.7, frame.width / 400.0);
  // A lone point that is nearer than the camera sees is shown at the frame's lower edge.
  const std::optional<Vec2> nearest =
      GroundOfPixel(camera, {camera.width / 2.0, camera.height - 2.0});
  std::optional<Vec2> before;
  for (Vec2 point : path) {
    if (path.size() == 1 && nearest) point.x = std::max(point.x, nearest->x);
    const std::optional<Vec2> pixel = PixelOfGround(camera, point);
    if (pixel && before) DrawStroke(*before * zoom, *pixel * zoom, radius, frame);
    if (pixel && path.size() <= 12) DrawStroke(*pixel * zoom, *pixel * zoom, 3 * radius, frame);
    before = pixel;
  }
}

}  // namespace skidpad
