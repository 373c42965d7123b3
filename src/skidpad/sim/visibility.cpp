#include "skidpad/sim/visibility.h"
#include "skidpad/road/polyline.h"
#include "skidpad/sim/projection.h"
#include "skidpad/sim/worlds/recorded.h"

namespace skidpad {
namespace {

// The road shows where its frame differs from that of the same world without it. Noise, dirt and
// streaks are the same in both, so they cannot pass for a road.
bool ShowsRoad(Scene scene, const Camera& camera, const Drive& drive) {
  constexpr double kLeastLevels = 0.02 * 255;  // Koschmieder's threshold of contrast.
  constexpr double kFarOffM = 2000;
  scene.conditions.bare = true;
  if (scene.world->stretch)
    scene.world = OnStretch(*scene.world, std::nullopt);  // A look can lose its road.
  scene.conditions.levels.erase("camera_roll");           // It hides nothing.
  const std::shared_ptr<const Road> road = scene.road;
  const Viewer with(scene);
  const Vec2 far_off = BoundsOf(road->nodes()).high + Vec2{kFarOffM, kFarOffM};
  scene.road = std::make_shared<Road>(std::vector{far_off, far_off + Vec2{50, 0}});
  const Viewer without(scene);
  const Camera mounted = scene.conditions.Mounted(camera);

  int moments_seen = 0;
  for (const double before_s : {0.5, 1.25, 2.0}) {
    const DriveSample& sample = *std::ranges::lower_bound(
        drive.samples, drive.samples.back().time_s - before_s, {}, &DriveSample::time_s);
    const Pose& car = sample.state.pose;
    const Image seen = with.Render(car, camera);
    const Image plain = without.Render(car, camera);
    std::vector<int> contrasts;
    for (int ahead_m = 3; ahead_m <= 24; ++ahead_m) {
      for (int across = -8; across <= 8; ++across) {
        const Vec2 point =
            road->PoseAt(sample.place.along_m + ahead_m, across * (scene.layout.width_m - 0.2) / 16)
                .origin;
        const std::optional<Vec2> pixel = PixelOfGround(mounted, car.ToLocal(point));
        if (!pixel || pixel->x < 0 || pixel->y < 0 || pixel->x >= camera.width ||
            pixel->y >= camera.height)
          continue;
        const std::size_t at =
            seen.Pixel(static_cast<int>(pixel->x), static_cast<int>(pixel->y)) - seen.bytes.data();
        int& contrast = contrasts.emplace_back(0);
        for (std::size_t i = at; i < at + 3; ++i)
          contrast = std::max(contrast, std::abs(seen.bytes[i] - plain.bytes[i]));
      }
    }
    // A third of it is enough to steer by.
    const auto visible =
        std::ranges::count_if(contrasts, [](int levels) { return levels >= kLeastLevels; });
    moments_seen += 3 * visible > std::ssize(contrasts) ? 1 : 0;
  }
  return moments_seen >= 2;
}

}  // namespace

bool HazardsHideRoad(const Scene& scene, const Camera& camera, const Drive& drive) {
  Scene clear = scene;
  std::erase_if(clear.conditions.levels,
                [](const auto& level) { return !ConditionNamed(level.first).is_weather; });
  return clear.conditions.Active() != scene.conditions.Active() &&
         !ShowsRoad(scene, camera, drive) && ShowsRoad(clear, camera, drive);
}

}  // namespace skidpad
