#pragma once

#include <functional>
#include <memory>

#include "skidpad/base/fields.h"
#include "skidpad/sim/camera.h"

namespace skidpad {

struct Scene;
class StoredRecording;

// The depth of what stands on the ground, for each pixel of a frame, and a million where nothing
// does. It lasts until the thread's next frame, and its rows are padded by 16. A world may not
// know.
struct Uprights {
  const float* depths = nullptr;
  std::ptrdiff_t stride = 0;
};

// Draws one scene: the view's window of `frame`, which has the camera's size. A pixel depends on
// neither the window nor earlier calls, and threads may call it at once.
using Landscape = std::function<Uprights(const Pose& car, const View& view, Image& frame)>;

// Where frames come from. Any change to its pixels takes a new version, and the old one stays, so
// that stored cases see what they saw.
struct World {
  std::shared_ptr<const Json>
      stored;  // Its `name` and `version`, and whatever else opens it again.
  std::function<Landscape(const Scene&)> build;

  // Empty for a drawn one. It reads the files, so a case can be described without them.
  std::function<std::shared_ptr<const StoredRecording>()> recording;
  // On the recorded road itself, whose shape no case may change.
  std::optional<std::size_t> stretch;
};

struct WorldKind {
  std::string_view name;
  int newest_version;
  std::vector<std::string_view> keys;  // That it stores beside those two.
  std::shared_ptr<const World> (*open)(const Fields& stored, int version);
};

std::span<const WorldKind> WorldKinds();
// The world of new cases, unless they ask for another.
std::shared_ptr<const World> DrawnWorld();
// The one that `holder` stores under "world".
std::shared_ptr<const World> OpenWorld(const Fields& holder);

}  // namespace skidpad
