#include "skidpad/sim/shot.h"
#include "skidpad/base/hash.h"

namespace skidpad {

struct Shot::Buffers {
  AlignedFloats levels, spare, no_uprights;
  std::vector<bool> loaded;  // By row. One that no painter asks for stays bytes.
  RoadSurvey survey;
};

Shot::Buffers& Shot::ThreadsBuffers() {
  thread_local Buffers buffers;
  return buffers;
}

Shot::Shot(const Pose& car_pose, const View& drawn_view, const Camera& own_camera,
           const Image& drawn, Uprights uprights, const CentreLine& road, double road_width_m)
    : car(car_pose),
      view(drawn_view),
      own(own_camera),
      drawn_(drawn),
      uprights_(uprights),
      road_(road),
      road_width_m_(road_width_m),
      stride_(paint::Padded(view.window.width()) + paint::kLanes),
      buffers_(ThreadsBuffers()) {
  buffers_.levels.resize(3 * stride_ * view.window.height());
  buffers_.loaded.assign(view.window.height(), false);
  buffers_.no_uprights.resize(stride_, 1e6F);
}

std::uint32_t Shot::Seed(std::uint32_t of_painter) const {
  Fingerprint pose;
  for (const double value : {car.origin.x, car.origin.y, car.forward.y}) pose.Add(value);
  return of_painter + static_cast<std::uint32_t>(pose.value());
}

float* Shot::Row(int channel, int y) {
  const std::size_t row = y - view.window.top;
  float* red = &buffers_.levels[3 * row * stride_];
  if (!buffers_.loaded[row]) {
    SplitChannels(drawn_.Pixel(view.window.left, y),
                  {red, static_cast<std::size_t>(view.window.width())}, red + stride_,
                  red + 2 * stride_);
    buffers_.loaded[row] = true;
  }
  return red + channel * stride_;
}

void Shot::Refill(const std::function<void(int, int, float*)>& fill) {
  buffers_.spare.resize(buffers_.levels.size());
  float* row = buffers_.spare.data();
  for (int y = view.window.top; y < view.window.bottom; ++y) {
    for (int channel = 0; channel < 3; ++channel, row += stride_) fill(channel, y, row);
  }
  std::swap(buffers_.levels, buffers_.spare);
  buffers_.loaded.assign(view.window.height(), true);
}

void Shot::Develop(const PixelWindow& window, Image& frame) {
  const int skipped = window.left + (view.camera.width - own.width) / 2 - view.window.left;
  for (int y = window.top; y < window.bottom; ++y) {
    const int from = y + (view.camera.height - own.height) / 2;
    if (&frame == &drawn_ && !buffers_.loaded[from - view.window.top]) continue;
    JoinChannels({Row(0, from) + skipped, static_cast<std::size_t>(window.width())},
                 Row(1, from) + skipped, Row(2, from) + skipped, frame.Pixel(window.left, y));
  }
}

std::span<const RoadSurvey::Row> Shot::Survey() {
  if (!std::exchange(surveyed_, true)) buffers_.survey.Take(road_, road_width_m_, car, view);
  return buffers_.survey.rows();
}

const float* Shot::Depths(int y) const {
  return uprights_.depths == nullptr ? buffers_.no_uprights.data()
                                     : uprights_.depths + y * uprights_.stride + view.window.left;
}

}  // namespace skidpad
