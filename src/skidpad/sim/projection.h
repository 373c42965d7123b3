#pragma once

#include <optional>

#include "skidpad/sim/camera.h"

namespace skidpad {

// Where a point of the road, in the car's frame, is in the image. Pixel (0, 0) reaches to (1, 1).
// Nothing if it is behind the lens.
inline std::optional<Vec2> PixelOfGround(const Camera& camera, Vec2 point) {
  const Vec2 local = camera.OnCar({}).ToLocal(point);
  const Vec2 depth_and_up = Rotate({local.x, -camera.height_m}, Direction(-camera.pitch_rad));
  if (depth_and_up.x < 0.05) return std::nullopt;
  const double scale = camera.focal_px() / depth_and_up.x;
  return Vec2{camera.width / 2.0 - scale * local.y, camera.height / 2.0 - scale * depth_and_up.y};
}

// The reverse. Nothing for the sky.
inline std::optional<Vec2> GroundOfPixel(const Camera& camera, Vec2 pixel) {
  const Vec2 slopes = (Vec2{camera.width / 2.0, camera.height / 2.0} - pixel) / camera.focal_px();
  const Vec2 ray = Rotate({1, slopes.y}, Direction(camera.pitch_rad));
  if (ray.y > -1e-6) return std::nullopt;
  return camera.OnCar({}).ToWorld(Vec2{ray.x, slopes.x} * (camera.height_m / -ray.y));
}

}  // namespace skidpad
