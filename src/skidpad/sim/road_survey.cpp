#include "skidpad/sim/road_survey.h"
#include "skidpad/sim/painting.h"

namespace skidpad {

void RoadSurvey::Take(const CentreLine& road, double width_m, const Pose& car, const View& view) {
  constexpr double kRangeM = 150;
  const auto& [camera, window] = view;
  const double focal_px = camera.focal_px();
  const Vec2 pitch = Direction(camera.pitch_rad);
  lines_.clear();
  for (int y = window.top; y < window.bottom; ++y) {
    const Vec2 ray = Rotate({1, (camera.height / 2.0 - y - 0.5) / focal_px}, pitch);
    if (-ray.y * kRangeM < camera.height_m) continue;
    const double depth = camera.height_m / -ray.y;
    const double depth_spread = pitch.x / (focal_px * -ray.y);
    lines_.push_back({y, 1, static_cast<float>(depth), static_cast<float>(depth * ray.x),
                      static_cast<float>(depth / (focal_px * -ray.y)),
                      static_cast<float>(depth_spread)});
  }
  spans_.resize(std::max(spans_.size(), lines_.size()));
  rows_.resize(spans_.size());
  road.FindSpans(camera.OnCar(car), view, lines_, {width_m / 2 + kVergeM, kRangeM, 1e9}, spans_);

  count_ = 0;
  const auto middle = static_cast<float>(camera.width / 2.0 - 0.5 - window.left);
  for (std::size_t i = 0; i < lines_.size(); ++i) {
    if (spans_[i].empty()) continue;
    const GroundLine line = lines_[i];
    Row& row = rows_[count_++];
    const auto pixel_m = static_cast<float>(line.depth / focal_px);
    row.y = line.row;
    row.depth = line.depth;
    row.length_m = std::max(line.x_spread_m, pixel_m);
    row.first = window.width();
    row.end = 0;
    row.left_m.assign(paint::Padded(window.width()) + paint::kLanes, kOffRoadM);
    row.along_m.resize(row.left_m.size());
    row.width_m.resize(row.left_m.size(), 1);
    Vectorised([&, along_m = row.along_m.data(), left_m = row.left_m.data(),
                pixel_width_m = row.width_m.data()] {
      for (const RoadSpan span : spans_[i]) {
        const int first = span.first_column - view.window.left;
        const int end = span.end_column - view.window.left;
        row.first = std::min(row.first, first);
        row.end = std::max(row.end, end);
        paint::ForEachColumn(first, end, [=](int x) {
          const float y_m = (middle - static_cast<float>(x)) * pixel_m;
          const float own_m = span.left_m + span.forward_x * y_m;
          const float slant_m =
              span.forward_x * y_m * line.depth_spread - span.forward_y * line.x_spread_m;
          const float aside_m = span.forward_x * pixel_m;
          const bool nearer = std::abs(own_m) < (x < end ? std::abs(left_m[x]) : 0);
          along_m[x] = paint::Pick(nearer, span.along_m + span.forward_y * y_m, along_m[x]);
          pixel_width_m[x] = paint::Pick(
              nearer, std::sqrt(aside_m * aside_m + slant_m * slant_m) + 0.01F, pixel_width_m[x]);
          left_m[x] = paint::Pick(nearer, own_m, left_m[x]);
        });
      }
    });
  }
}

}  // namespace skidpad
