#pragma once

#include "skidpad/base/aligned.h"
#include "skidpad/sim/camera.h"
#include "skidpad/sim/recorded/texels.h"

namespace skidpad {

// One row of a view, as levels from 0 to 255 from the window's left on. A vector may overrun it.
struct LevelRow {
  float *r, *g, *b;

  void Set(int i, Rgb colour) const {
    r[i] = colour.r;
    g[i] = colour.g;
    b[i] = colour.b;
  }
  [[nodiscard]] Rgb Get(int i) const { return {r[i], g[i], b[i]}; }
};

// The ray (ahead, up) through the middle of a row, in the camera's level frame.
inline Vec2 RayOfRow(const Camera& camera, int y) {
  return Rotate({1, (camera.height / 2.0 - y - 0.5) / camera.focal_px()},
                Direction(camera.pitch_rad));
}

// Where the pixels of one row lie in the frame of a recorded camera.
class RowWarp {
 public:
  // `eye` is the viewer's pose as seen from the recorded one. What is not ground is far away.
  // `shrunk` is what the recorded frame's size was divided by.
  RowWarp(const View& view, int y, const Pose& eye, const Camera& recorded, bool is_ground,
          int shrunk) {
    const Vec2 ray = RayOfRow(view.camera, y);
    const double nearness = is_ground ? -ray.y / view.camera.height_m : 0;
    const Vec2 unpitch = Direction(-recorded.pitch_rad);
    const double focal = recorded.focal_px() / shrunk;
    const auto project = [&](Vec2 level, double up) {
      const Vec2 depth_and_up = Rotate({level.x, up}, unpitch);
      return std::array{static_cast<float>((recorded.width / 2.0 / shrunk - 0.5) * depth_and_up.x -
                                           focal * level.y),
                        static_cast<float>((recorded.height / 2.0 / shrunk - 0.5) * depth_and_up.x -
                                           focal * depth_and_up.y),
                        static_cast<float>(depth_and_up.x)};
    };
    middle_ = project(eye.origin * nearness + eye.forward * ray.x,
                      is_ground ? -recorded.height_m * nearness : ray.y);
    step_ = project(LeftOf(eye.forward) / -view.camera.focal_px(), 0);
    first_ = static_cast<float>(view.window.left + 0.5 - view.camera.width / 2.0);
  }

  struct Place {
    float x, y;
  };
  // Far outside the frame for what is behind that camera.
  [[nodiscard]] Place At(int column) const {
    const float x = first_ + static_cast<float>(column);
    const float scale = 1 / paint::Most(middle_[2] + step_[2] * x, 1e-4F);
    return {(middle_[0] + step_[0] * x) * scale, (middle_[1] + step_[1] * x) * scale};
  }

 private:
  std::array<float, 3> middle_{}, step_{};
  float first_;
};

// The power of two by which a recorded frame is shrunk, so that this camera does not alias it.
inline int ShrinkFor(const Camera& camera, const Camera& recorded) {
  int shrunk = 1;
  while (recorded.focal_px() > 1.7 * shrunk * camera.focal_px() &&
         std::min(recorded.width, recorded.height) >= 16 * shrunk)
    shrunk *= 2;
  return shrunk;
}

}  // namespace skidpad
