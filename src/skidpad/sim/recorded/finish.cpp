#include "skidpad/sim/recorded/finish.h"

#include "skidpad/sim/renderer.h"

namespace skidpad {
namespace {

constexpr float kNothingStands = 1e6F;

Rgb RatioOf(Rgb a, Rgb b) { return {a.r / b.r, a.g / b.g, a.b / b.b}; }

}  // namespace

Finish::Finish(const StoredRecording& recording, const Scene& scene)
    : recording_(recording),
      lighting_(scene.conditions),
      clear_(Conditions{scene.conditions.seed}),
      has_weather_(scene.conditions["dusk"] > 0 || scene.conditions["fog"] > 0),
      bonnet_top_(std::ranges::min(recording.bonnet_rows)) {
  if (!scene.boards.empty() || !scene.signs.empty()) {
    Scene bare = scene;
    bare.conditions.bare = true;
    boards_.emplace(bare);
  }
  if (bonnet_top_ < recording.camera.height)
    bonnet_ = Texels(recording.ReadFrame(recording.frames.size() / 2));
}

// By as much as the drawn world changes under the same weather.
void Finish::AddWeather(const Camera& camera, int y, int count, LevelRow row) const {
  constexpr double kSkylineM = 150;
  const auto depth_m = static_cast<float>(
      camera.height_m / std::max(-RayOfRow(camera, y).y, camera.height_m / kSkylineM));
  const float kept = lighting_.Clearness(depth_m) / clear_.Clearness(depth_m);
  Vectorised([=, gain = RatioOf(lighting_.light, clear_.light) * kept,
              haze = lighting_.haze * (255 * (1 - kept))] {
    paint::ForEachColumn(0, count, [=](int i) { row.Set(i, row.Get(i) * gain + haze); });
  });
}

void Finish::AddBonnet(const View& view, int y, LevelRow row, float* depths) const {
  constexpr float kBonnetM = 0.8F;
  const int count = view.window.width();
  const RowWarp warp(view, y, {}, recording_.camera, /*is_ground=*/false, 1);
  if (warp.At(0).y < static_cast<float>(bonnet_top_) - 1) return;
  Vectorised([=, reader = bonnet_.reader(), right = bonnet_.right(), bottom = bonnet_.bottom(),
              rows = recording_.bonnet_rows.data(),
              light = RatioOf(lighting_.light, clear_.light)] {
    paint::ForEachColumn(0, count, [=](int i) {
      const RowWarp::Place at = warp.At(i);
      const float x = Within(at.x, right);
      const float cover = paint::Share(paint::Least(at.y, bottom) + 1 -
                                       static_cast<float>(rows[paint::Cell(x + 0.5F)]));
      row.Set(i, paint::Blend(row.Get(i), reader.At(x, Within(at.y, bottom)) * light, cover));
      depths[i] = paint::Pick(cover > 0.5F, kBonnetM, kNothingStands);
    });
  });
}

Uprights Finish::Draw(const Pose& car, const View& view,
                      const std::function<void(int, LevelRow)>& fill, Image& frame) const {
  const auto& [camera, window] = view;
  const std::size_t stride = paint::Padded(camera.width) + 2 * paint::kLanes;
  thread_local AlignedFloats levels;
  thread_local AlignedFloats depths;
  levels.resize(3 * stride);
  depths.resize(stride * camera.height);
  const LevelRow row{levels.data(), &levels[stride], &levels[2 * stride]};
  for (int y = window.top; y < window.bottom; ++y) {
    fill(y, row);
    if (has_weather_) AddWeather(camera, y, window.width(), row);
    std::fill_n(&depths[y * stride], stride, kNothingStands);
    if (bonnet_.width > 0) AddBonnet(view, y, row, &depths[y * stride + window.left]);
    JoinChannels({row.r, static_cast<std::size_t>(window.width())}, row.g, row.b,
                 frame.Pixel(window.left, y));
  }
  const Uprights uprights{depths.data(), static_cast<std::ptrdiff_t>(stride)};
  if (!boards_) return uprights;
  Renderer& renderer = ThreadsRenderer(camera);
  renderer.RenderPanelsOver(*boards_, car, window, uprights, frame);
  return renderer.uprights();
}

}  // namespace skidpad
