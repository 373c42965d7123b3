#include "skidpad/sim/viewer.h"

namespace skidpad {

Viewer::Viewer(const Scene& scene, Landscape landscape)
    : landscape_(std::move(landscape)), active_(scene.conditions.Active()) {
  for (const auto& [condition, level] : active_) {
    if (condition->painter != nullptr)
      painters_.push_back(
          condition->painter(level, scene, Rng(scene.conditions.seed, condition->name)));
  }
}

const Image& Viewer::Render(const Pose& car, const View& view, Image& frame) const {
  if (frame.Whole() != view.camera.Whole()) frame = Image(view.camera.width, view.camera.height);
  Shot shot{car, view, frame};
  for (const auto& [condition, level] : active_) {
    if (condition->aim != nullptr) condition->aim(level, shot.view);
  }
  landscape_(car, shot.view, frame);
  for (const Painter& paint : painters_) paint(shot);
  return frame;
}

Image Viewer::Render(const Pose& car, const Camera& camera) const {
  Image frame;
  Render(car, {camera, camera.Whole()}, frame);
  return frame;
}

}  // namespace skidpad
