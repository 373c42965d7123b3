#include "skidpad/sim/renderer.h"

#include <nlohmann/json.hpp>

namespace skidpad {
namespace {

Landscape BuildDrawn(const Scene& scene) {
  return [scenery = std::make_shared<const Scenery>(scene)](const Pose& car, const View& view,
                                                            Image& frame) {
    Renderer& renderer = ThreadsRenderer(view.camera);
    renderer.Render(*scenery, car, view.window, frame);
    return renderer.uprights();
  };
}

}  // namespace

std::shared_ptr<const World> DrawnWorld() {
  static const auto world = std::make_shared<const World>(
      std::make_shared<Json>(Json{{"name", "drawn"}, {"version", 1}}), BuildDrawn);
  return world;
}

WorldKind DrawnWorldKind() {
  return {"drawn", 1, {}, [](const Fields& /*stored*/, int /*version*/) { return DrawnWorld(); }};
}

}  // namespace skidpad
