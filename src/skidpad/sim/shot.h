#pragma once

#include "skidpad/sim/painting.h"
#include "skidpad/sim/road_survey.h"
#include "skidpad/sim/scene.h"

namespace skidpad {

// What a pixel looks along: the ray (ahead, left, rise) in the camera's level frame.
struct Ray {
  int x, y;    // From the middle of the frame.
  float left;  // Also the pixel's place in the image, in focal lengths.
  float up;    // The same.
  float ahead, rise;
  float depth;  // The multiple of the ray at which it meets something. A million for the sky.
};

// A pixel on the road or its verges.
struct Spot {
  float along_m, left_m;
  float length_m, width_m;  // Of the pixel.
  float depth;
  int column;  // From the window's left.

  // Texture fades out before its features get smaller than a pixel.
  [[nodiscard]] float Detail(float feature_m) const {
    return paint::Share(1.5F - length_m / feature_m);
  }
};

// One frame, as painters get it. A thread has one at a time.
class Shot {
 public:
  Shot(const Pose& car_pose, const View& drawn_view, const Camera& own_camera, const Image& drawn,
       Uprights uprights, const CentreLine& road, double road_width_m);

  const Pose car;
  const View view;   // As it was drawn: with all the pixels that painters read.
  const Camera own;  // The driver's, whose frame is the middle of that one.

  // Differs from frame to frame.
  [[nodiscard]] std::uint32_t Seed(std::uint32_t of_painter) const;

  // Sets each pixel to `colour(old colour, ray)`.
  template <class Colour>
  void Paint(const Colour& colour);
  // Sets each pixel in which the road shows to `colour(old colour, spot)`.
  template <class Colour>
  void PaintRoad(const Colour& colour) {
    for (const RoadSurvey::Row& row : Survey()) PaintRoad(row, colour);
  }
  template <class Colour>
  void PaintRoad(const RoadSurvey::Row& row, const Colour& colour);
  [[nodiscard]] std::span<const RoadSurvey::Row> Survey();

  // Levels from 0 to 255, from the window's left on. A vector may overrun the row.
  [[nodiscard]] float* Row(int channel, int y);
  // Has `fill(channel, y, row)` make each row anew, while Row still gives the old ones.
  void Refill(const std::function<void(int, int, float*)>& fill);

  // Writes a window of the driver's own frame, which may be the drawn one.
  void Develop(const PixelWindow& window, Image& frame);

 private:
  struct Buffers;
  static Buffers& ThreadsBuffers();
  [[nodiscard]] const float* Depths(int y) const;

  const Image& drawn_;
  Uprights uprights_;
  const CentreLine& road_;
  double road_width_m_;
  std::size_t stride_;
  Buffers& buffers_;
  bool surveyed_ = false;
};

template <class Colour>
void Shot::Paint(const Colour& colour) {
  const Camera& camera = view.camera;
  const auto slope = static_cast<float>(1 / camera.focal_px());
  const Vec2 pitch = Direction(camera.pitch_rad);
  const int first_x = view.window.left - camera.width / 2;
  const float middle = camera.width % 2 == 0 ? -0.5F : 0;
  for (int y = view.window.top; y < view.window.bottom; ++y) {
    const double up = (camera.height / 2.0 - y - 0.5) * slope;
    const Vec2 level = Rotate({1, up}, pitch);
    const Ray row{0,
                  y - camera.height / 2,
                  0,
                  static_cast<float>(up),
                  static_cast<float>(level.x),
                  static_cast<float>(level.y),
                  static_cast<float>(camera.height_m / std::max(-level.y, camera.height_m * 1e-6))};
    Vectorised([=, count = view.window.width(), r = Row(0, y), g = Row(1, y), b = Row(2, y),
                depths = Depths(y)] {
      paint::ForEachColumn(0, count, [=](int i) {
        const Ray ray{first_x + i,
                      row.y,
                      (middle - static_cast<float>(first_x + i)) * slope,
                      row.up,
                      row.ahead,
                      row.rise,
                      paint::Least(row.depth, depths[i])};
        const Rgb painted =
            paint::Times(colour(paint::Times({r[i], g[i], b[i]}, 1.0F / 255), ray), 255);
        r[i] = painted.r;
        g[i] = painted.g;
        b[i] = painted.b;
      });
    });
  }
}

template <class Colour>
void Shot::PaintRoad(const RoadSurvey::Row& row, const Colour& colour) {
  Vectorised([colour, first = row.first, end = row.end, depth = row.depth, length_m = row.length_m,
              along_m = row.along_m.data(), left_m = row.left_m.data(),
              width_m = row.width_m.data(), r = Row(0, row.y), g = Row(1, row.y), b = Row(2, row.y),
              depths = Depths(row.y)] {
    paint::ForEachColumn(first, end, [=](int i) {
      const Rgb painted =
          paint::Times(colour(paint::Times({r[i], g[i], b[i]}, 1.0F / 255),
                              Spot{along_m[i], left_m[i], length_m, width_m[i], depth, i}),
                       255);
      const bool shows =
          left_m[i] < paint::Pick(depths[i] < depth, -RoadSurvey::kOffRoadM, RoadSurvey::kOffRoadM);
      r[i] = paint::Pick(shows, painted.r, r[i]);
      g[i] = paint::Pick(shows, painted.g, g[i]);
      b[i] = paint::Pick(shows, painted.b, b[i]);
    });
  });
}

}  // namespace skidpad
