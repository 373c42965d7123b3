#include "skidpad/sim/viewer.h"
#include <ranges>
#include "skidpad/sim/shot.h"
#include "skidpad/sim/stop_line.h"
#include "skidpad/sim/surface_patch.h"
#include "skidpad/sim/worlds/recorded.h"

namespace skidpad {

Viewer::Viewer(const Scene& scene, Landscape landscape)
    : landscape_(std::move(landscape)),
      active_(scene.conditions.Active()),
      road_width_m_(scene.layout.width_m) {
  if (scene.stop_line_m) painters_.push_back(StopLinePainter(scene));
  if (scene.patch) painters_.push_back(PatchPainter(scene));
  for (const auto& [condition, level] : active_) {
    if (condition->painter != nullptr)
      painters_.push_back(
          condition->painter(level, scene, Rng(scene.conditions.seed, condition->name)));
  }
  if (!painters_.empty()) road_ = CentreLineOf(scene);
}

View Viewer::Widened(View view) const {
  for (const auto& [condition, level] : active_ | std::views::reverse) {
    if (condition->widen != nullptr) condition->widen(level, view);
  }
  return view;
}

const Image& Viewer::Render(const Pose& car, const View& view, Image& frame) const {
  if (frame.Whole() != view.camera.Whole()) frame = Image(view.camera.width, view.camera.height);
  Camera own = view.camera;
  for (const auto& [condition, level] : active_) {
    if (condition->mount != nullptr) condition->mount(level, own);
  }
  if (painters_.empty()) {
    landscape_(car, {own, view.window}, frame);
    return frame;
  }

  // Where painters read beyond the frame, a larger camera of the same focal length draws it.
  const PixelWindow most = Widened({own, own.Whole()}).window;
  const int columns = std::max(-most.left, most.right - own.width);
  const int rows = std::max(-most.top, most.bottom - own.height);
  const PixelWindow needed = Widened({own, view.window}).window;
  View drawn{
      own,
      {needed.left + columns, needed.top + rows, needed.right + columns, needed.bottom + rows}};
  thread_local Image larger;
  Image* canvas = &frame;
  if (columns + rows > 0) {
    drawn.camera.width += 2 * columns;
    drawn.camera.height += 2 * rows;
    drawn.camera.vertical_fov_rad = 2 * std::atan(drawn.camera.height / 2.0 / own.focal_px());
    if (larger.Whole() != drawn.camera.Whole())
      larger = Image(drawn.camera.width, drawn.camera.height);
    canvas = &larger;
  }
  const Uprights uprights = landscape_(car, drawn, *canvas);
  Shot shot(car, drawn, own, *canvas, uprights, road_.value(), road_width_m_);
  for (const Painter& painter : painters_) painter(shot);
  shot.Develop(view.window, frame);
  return frame;
}

Image Viewer::Render(const Pose& car, const Camera& camera) const {
  Image frame;
  Render(car, {camera, camera.Whole()}, frame);
  return frame;
}

}  // namespace skidpad
