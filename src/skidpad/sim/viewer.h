#pragma once

#include "skidpad/sim/centre_line.h"
#include "skidpad/sim/scene.h"

namespace skidpad {

// What a camera on the car sees of one scene: its world, under its conditions. Threads can share
// it.
class Viewer {
 public:
  explicit Viewer(const Scene& scene) : Viewer(scene, scene.world->build(scene)) {}
  Viewer(const Scene& scene, Landscape landscape);

  // Draws the view's window, and gives `frame` the camera's size.
  const Image& Render(const Pose& car, const View& view, Image& frame) const;
  [[nodiscard]] Image Render(const Pose& car, const Camera& camera) const;

 private:
  [[nodiscard]] View Widened(View view) const;

  Landscape landscape_;
  std::vector<std::pair<const Condition*, double>> active_;
  std::vector<Painter> painters_;
  std::optional<CentreLine> road_;  // Only if there are painters.
  double road_width_m_;
};

}  // namespace skidpad
