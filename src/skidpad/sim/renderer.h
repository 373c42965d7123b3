#pragma once

#include <functional>

#include <vector>

#include "skidpad/sim/camera.h"
#include "skidpad/sim/scenery.h"
#include "skidpad/sim/shading.h"

namespace skidpad {

// Draws what one camera sees. It keeps its buffers between frames, so each thread needs its own.
class Renderer {
 public:
  explicit Renderer(const Camera& camera);

  [[nodiscard]] const Camera& camera() const { return camera_; }

  // Draws `window` of the frame for a car at `car`. Those pixels are the same whatever the window;
  // the others are left as they were.
  void Render(const Scenery& scenery, const Pose& car, const PixelWindow& window, Image& frame);

  // Draws only what stands on the ground, over a frame that has `uprights` already.
  void RenderPanelsOver(const Scenery& scenery, const Pose& car, const PixelWindow& window,
                        Uprights uprights, Image& frame);

  // Of the last frame.
  [[nodiscard]] Uprights uprights() const { return {canvas_.depths.data(), canvas_.stride}; }

 private:
  void PlanGroundLines();
  void PlanSky();
  void AimAtSky(const Lighting& lighting, const Pose& eye);
  void PlacePanels(const Scenery& scenery, const Pose& eye);
  // Finishes the window band by band: the background, the placed panels, and then bytes.
  void PaintBands(const Lighting& lighting, const std::function<void()>& paint_background,
                  Image& frame);
  void DrawGround(const Scenery& scenery);
  // A quick test, which passes all that can show of what is up to `top_m` high within these bounds.
  [[nodiscard]] bool MayShow(double most_x_m, Interval y_m, double top_m) const;
  // The pixels that a panel between two points of the camera's ground frame can touch.
  [[nodiscard]] PixelWindow Outline(Vec2 left, Vec2 right, const Panel& panel) const;

  Camera camera_;
  double focal_px_;
  Vec2 pitch_;  // Its cosine and sine.
  int sky_rows_ = 0;
  std::vector<double> column_bearings_rad_;
  std::vector<GroundLine> lines_;  // Far to near.

  Canvas canvas_;
  std::vector<std::vector<RoadSpan>> spans_;  // By ground line.
  std::vector<PlacedPanel> placed_;
  std::vector<Shadow> shadows_;
  std::vector<Shadow> shadows_on_line_;
};

// It lasts until the thread asks for another camera's.
Renderer& ThreadsRenderer(const Camera& camera);

}  // namespace skidpad
