#include <nlohmann/json.hpp>
#include "skidpad/base/files.h"
#include "skidpad/sim/recorded/recording.h"
#include "skidpad/sim/viewer.h"
#include "skidpad/sim/worlds/recorded.h"
#include "support/support.h"

namespace skidpad {

std::shared_ptr<const World> RecordedCopyOf(const Scene& scene, const Camera& camera,
                                            const std::filesystem::path& folder) {
  Recording recording{camera, scene.layout, 1, std::vector(camera.width, camera.height)};
  std::string pictures;
  const auto keep = [&](const Image& image) {
    const std::size_t offset = pictures.size();
    pictures += EncodeJpeg(image, 98);
    return Recording::Picture{offset, pictures.size() - offset};
  };
  const Viewer viewer(scene);
  for (int along_m = 0; along_m < 60; ++along_m) {
    const Pose car = scene.road->PoseAt(along_m, scene.layout.lane_centre_left_m());
    recording.frames.push_back(
        {camera.OnCar(car), 1.0 * along_m, keep(viewer.Render(car, camera))});
  }
  recording.stretches = {{scene.road->points(), {}, 0, recording.frames.size()}};
  Image ground(Recording::Look::kColumns, Ripmap::kRowsMultiple);
  for (int y = 0; y < ground.height; ++y) {
    for (int x = 0; x < ground.width; ++x) {
      const double left_m = (x + 0.5 - ground.width / 2.0) * recording.look_column_m();
      const bool in_lane =
          std::abs(left_m - scene.layout.lane_centre_left_m()) < scene.layout.lane_width_m / 2;
      std::ranges::copy(in_lane ? std::array{200, 40, 40} : std::array{90, 90, 90},
                        ground.Pixel(x, y));
    }
  }
  recording.looks = {{keep(ground), 20, {0.3F, 0.3F, 0.3F}, {0.1F, 0.5F, 0.1F}}};
  WriteFileAtomically(folder / kWorldPicturesName, pictures, Durability::kKillOnly);
  WriteFileAtomically(folder / kWorldIndexName, ToText(ToJson(recording)), Durability::kKillOnly);
  return RecordedWorld(folder);
}

}  // namespace skidpad
