#include "skidpad/sim/shot.h"

namespace skidpad {
namespace {

void MakeRoomToRoll(double degrees, View& view) {
  PixelWindow& window = view.window;
  const auto reach = [&](int low, int high, int size) {
    return 2 + static_cast<int>(std::abs(std::sin(Radians(degrees))) *
                                std::max(size / 2.0 - low, high - size / 2.0));
  };
  const int columns = reach(window.top, window.bottom, view.camera.height);
  const int rows = reach(window.left - columns, window.right + columns, view.camera.width);
  window = {window.left - columns, window.top - rows, window.right + columns, window.bottom + rows};
}

// Two shears, whose rows are vectors. They scale by the angle's square, under 0.2% at 2°.
void Roll(double slope, Shot& shot) {
  const PixelWindow window = shot.view.window;
  const int count = window.width();
  std::vector<float> shares(count + paint::kLanes);
  std::vector<std::pair<int, int>> runs;  // The first column of each, and its shift in rows.
  for (int i = 0; i < count; ++i) {
    const double shift = slope * (window.left + i + 0.5 - shot.view.camera.width / 2.0);
    const auto rows = static_cast<int>(std::floor(shift));
    shares[i] = static_cast<float>(shift - rows);
    if (runs.empty() || runs.back().second != rows) runs.emplace_back(i, rows);
  }
  runs.emplace_back(count, 0);
  // Padded, so that any shift stays inside.
  const int spare = shot.view.camera.height + paint::kLanes;
  std::vector<float> sheared(count + 2 * spare);
  shot.Refill([&](int channel, int y, float* out) {
    const auto row = [&](int at) {
      return shot.Row(channel, std::clamp(at, window.top, window.bottom - 1));
    };
    const double shift = -slope * (y + 0.5 - shot.view.camera.height / 2.0);
    float* line = &sheared[spare];
    Vectorised([&] {
      for (std::size_t k = 0; k + 1 < runs.size(); ++k) {
        paint::ForEachColumn(runs[k].first, runs[k + 1].first,
                             [line, share = shares.data(), above = row(y + runs[k].second),
                              below = row(y + runs[k].second + 1)](int i) {
                               line[i] = paint::Blend(above[i], below[i], share[i]);
                             });
      }
      paint::ForEachColumn(0, count,
                           [out, from = line + static_cast<int>(std::floor(shift)),
                            share = static_cast<float>(shift - std::floor(shift))](int i) {
                             out[i] = paint::Blend(from[i], from[i + 1], share);
                           });
    });
  });
}

}  // namespace

Condition CameraRollCondition() {
  return {.name = "camera_roll",
          .unit = "°",
          .meaning = "How far the camera leans to the right of its mark",
          .words = "with its camera rolled",
          .range = {-15, 15},
          .everyday = {-2, 2},
          .noticeable = 0.5,
          .strong = 1.2,
          .widen = MakeRoomToRoll,
          .painter = [](double level, const Scene&, Rng) -> Painter {
            return std::bind_front(Roll, std::sin(Radians(level)));
          }};
}

}  // namespace skidpad
