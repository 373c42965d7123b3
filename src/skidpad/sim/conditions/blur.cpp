#include "skidpad/sim/shot.h"

namespace skidpad {
namespace {

// Half the base of a tent. At 1, nothing changes.
double TentPx(double degrees, const Camera& camera) {
  return 1 + std::min(Radians(degrees) * camera.focal_px(), 100.0);
}

void MakeRoomToBlur(double degrees, View& view) {
  const auto reach = static_cast<int>(TentPx(degrees, view.camera));
  const PixelWindow& window = view.window;
  view.window = {window.left - reach, window.top - reach, window.right + reach,
                 window.bottom + reach};
}

void Smear(double degrees, Shot& shot) {
  const double tent = TentPx(degrees, shot.own);
  const auto reach = static_cast<int>(tent);
  const double total = (2 * reach + 1) * tent - reach * (reach + 1.0);
  const PixelWindow window = shot.view.window;
  const int count = window.width();
  std::vector<float> line(count + 2 * (reach + paint::kLanes));
  shot.Refill([&](int channel, int y, float* out) {
    const auto sum = [&](float* into, const auto& source) {
      std::fill_n(into, count, 0.0F);
      for (int tap = -reach; tap <= reach; ++tap) {
        paint::ForEachColumn(
            0, count,
            [into, from = source(tap), weight = static_cast<float>((tent - std::abs(tap)) / total)](
                int i) { into[i] += weight * from[i]; });
      }
    };
    Vectorised([&] {
      sum(&line[reach], [&](int tap) {
        return shot.Row(channel, std::clamp(y + tap, window.top, window.bottom - 1));
      });
      sum(out, [&](int tap) { return &line[reach + tap]; });
    });
  });
}

}  // namespace

Condition BlurCondition() {
  return {.name = "blur",
          .unit = "°",
          .meaning = "Of the view over which a point is smeared",
          .words = "with a blurred camera",
          .range = {0, 8},
          .everyday = {0, 0.6},
          .noticeable = 0.15,
          .strong = 0.35,
          .widen = MakeRoomToBlur,
          .painter = [](double level, const Scene&, Rng) -> Painter {
            return std::bind_front(Smear, level);
          }};
}

}  // namespace skidpad
