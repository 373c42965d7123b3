#include <list>

#include "skidpad/sim/recorded/finish.h"
#include "skidpad/sim/recorded/landscapes.h"

namespace skidpad {
namespace {

// Earlier frames fill what the nearest lacks. Each is kept for this far, so that few are decoded.
constexpr std::array kFillSpacingsM{3.0, 9.0, 24.0};

struct DecodedFrame {
  std::string world;
  std::size_t frame;
  int shrunk;
  Texels texels;                   // The ground goes on where the bonnet is.
  std::vector<float> ground_ends;  // By column.
};

// It lasts until the thread has asked for several others.
const DecodedFrame& Decoded(const StoredRecording& recording, std::size_t frame, int shrunk) {
  thread_local std::list<DecodedFrame> recent;
  const auto found = std::ranges::find_if(recent, [&](const DecodedFrame& one) {
    return one.frame == frame && one.shrunk == shrunk && one.world == recording.sha256;
  });
  if (found != recent.end()) {
    recent.splice(recent.begin(), recent, found);
    return recent.front();
  }
  // Enough that a frame which was the nearest is mostly still there when it is wanted to fill.
  constexpr std::size_t kKeptPixels = 3'000'000;
  while (recent.size() > 2 * kFillSpacingsM.size() &&
         recent.size() * recent.front().texels.values.size() > kKeptPixels)
    recent.pop_back();
  Texels texels(recording.ReadFrame(frame));
  for (int x = 0; x < texels.width; ++x) {
    for (int y = recording.bonnet_rows[x]; y < texels.height; ++y)
      texels.values[y * texels.width + x] = texels.values[(y - 1) * texels.width + x];
  }
  for (int times = 1; times < shrunk; times *= 2) texels = texels.Halved();
  std::vector<float> ends(texels.width);
  for (std::size_t x = 0; x < ends.size(); ++x)
    ends[x] =
        static_cast<float>(recording.bonnet_rows[x * shrunk]) / static_cast<float>(shrunk) - 0.5F;
  return recent.emplace_front(recording.sha256, frame, shrunk, std::move(texels), std::move(ends));
}

// Beyond the frame's sides it is mirrored.
void WarpSky(const DecodedFrame& frame, RowWarp warp, int count, LevelRow row) {
  Vectorised([=, reader = frame.texels.reader(), right = frame.texels.right(),
              bottom = frame.texels.bottom()] {
    paint::ForEachColumn(0, count, [=](int i) {
      const RowWarp::Place at = warp.At(i);
      row.Set(i, reader.At(Within(right - std::abs(right - std::abs(at.x)), right),
                           Within(at.y, bottom)));
    });
  });
}

// Sets the pixels that no frame has shown yet. The first frame sets even those that it lacks.
void WarpGround(const DecodedFrame& frame, RowWarp warp, int first, int end, bool is_first,
                LevelRow row, float* shown) {
  Vectorised([=, reader = frame.texels.reader(), right = frame.texels.right(),
              bottom = frame.texels.bottom(), ends = frame.ground_ends.data(),
              least = is_first ? -1.0F : 0.0F] {
    paint::ForEachColumn(first, end, [=](int i) {
      const RowWarp::Place at = warp.At(i);
      const float x = Within(at.x, right);
      const float room = paint::Least(0.5F - std::abs(at.x - x),
                                      paint::Least(ends[static_cast<int>(x)] - at.y, at.y + 1));
      const float shows = paint::Pick(room > 0, 1, 0);
      const float takes = paint::Pick(shows - shown[i] > least, 1, 0);
      const Rgb old = row.Get(i);
      const Rgb colour = reader.At(x, Within(at.y, bottom));
      row.Set(i, paint::Times(colour, takes) + paint::Times(old, 1 - takes));
      shown[i] = paint::Most(shown[i], shows);
    });
  });
}

class FrameWarper {
 public:
  FrameWarper(std::shared_ptr<const StoredRecording> recording, Recording::Stretch stretch,
              const Scene& scene)
      : recording_(std::move(recording)),
        stretch_(std::move(stretch)),
        finish_(*recording_, scene) {}

  Uprights operator()(const Pose& car, const View& view, Image& frame) const {
    const Pose eye = view.camera.OnCar(car);
    const std::vector<std::size_t> sources = SourcesFor(eye.origin);
    const int shrunk = ShrinkFor(view.camera, recording_->camera);
    const int count = view.window.width();
    thread_local AlignedFloats shown;
    std::array<const DecodedFrame*, kFillSpacingsM.size() + 1> decoded{};
    return finish_.Draw(
        car, view,
        [&](int y, LevelRow row) {
          const bool is_ground = RayOfRow(view.camera, y).y < 0;
          shown.assign(paint::Padded(count) + paint::kLanes, 0);
          for (std::size_t i = 0; i < sources.size(); ++i) {
            const auto end = shown.begin() + count;
            auto gap = std::find(shown.begin(), end, 0.0F);
            if (gap == end) return;
            if (decoded[i] == nullptr) decoded[i] = &Decoded(*recording_, sources[i], shrunk);
            const Pose& from = recording_->frames[sources[i]].eye;
            const RowWarp warp(
                view, y, {from.ToLocal(eye.origin), Pose{{}, from.forward}.ToLocal(eye.forward)},
                recording_->camera, is_ground, shrunk);
            if (!is_ground) return WarpSky(*decoded[i], warp, count, row);
            while (gap != end) {
              const int first = static_cast<int>(gap - shown.begin());
              const int length = paint::Padded(static_cast<int>(std::find(gap, end, 1.0F) - gap));
              WarpGround(*decoded[i], warp, first, first + length, i == 0, row, shown.data());
              gap = std::find(shown.begin() + std::min(count, first + length), end, 0.0F);
            }
          }
        },
        frame);
  }

 private:
  [[nodiscard]] std::vector<std::size_t> SourcesFor(Vec2 point) const {
    const auto& frames = recording_->frames;
    std::vector sources{recording_->FrameBehind(stretch_, point)};
    for (const double spacing_m : kFillSpacingsM) {
      const double before_m =
          (std::floor(frames[sources[0]].driven_m / spacing_m - 0.3)) * spacing_m;
      std::size_t frame = sources.back();
      while (frame > stretch_.first_frame && frames[frame].driven_m > before_m) --frame;
      if (frame != sources.back()) sources.push_back(frame);
    }
    return sources;
  }

  std::shared_ptr<const StoredRecording> recording_;
  Recording::Stretch stretch_;
  Finish finish_;
};

}  // namespace

Landscape WarpedFrames(std::shared_ptr<const StoredRecording> recording, Recording::Stretch stretch,
                       const Scene& scene) {
  return FrameWarper(std::move(recording), std::move(stretch), scene);
}

}  // namespace skidpad
