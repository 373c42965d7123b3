#pragma once

#include <cmath>

#include "skidpad/base/geometry.h"
#include "skidpad/base/image.h"

namespace skidpad {

inline constexpr int kMaxCameraPixelsASide = 4096;

// A pinhole camera with square pixels, fixed to the car. It does not roll.
struct Camera {
  int width = 320;
  int height = 160;
  double vertical_fov_rad = Radians(60);
  Vec2 offset_m{0.4, 0};  // Forward and left of the car's centre of mass.
  double height_m = 1.4;  // Above the road.
  double pitch_rad = 0;   // Up is positive.
  double yaw_rad = 0;     // Left is positive.

  [[nodiscard]] double focal_px() const { return height / (2 * std::tan(vertical_fov_rad / 2)); }
  [[nodiscard]] PixelWindow Whole() const { return {0, 0, width, height}; }
  [[nodiscard]] Pose OnCar(const Pose& car) const {
    return {car.ToWorld(offset_m), Rotate(car.forward, Direction(yaw_rad))};
  }
  bool operator==(const Camera&) const = default;
};

// A camera and the part of its frame that is needed. The other pixels may be left undrawn.
struct View {
  Camera camera;
  PixelWindow window;
};

}  // namespace skidpad
