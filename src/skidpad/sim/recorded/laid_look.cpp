#include "skidpad/sim/recorded/finish.h"
#include "skidpad/sim/recorded/landscapes.h"
#include "skidpad/sim/road_survey.h"

namespace skidpad {
namespace {

using Look = Recording::Look;

// Takes a place across a road to the same place across the recorded one: the lane, the road on
// each side of it, and the verges are each stretched on their own.
class CrossSection {
 public:
  CrossSection(const RoadLayout& layout, RoadLayout recorded)
      : mirror_(layout.lane_centre_left_m() * recorded.lane_centre_left_m() < 0 ? -1 : 1) {
    std::array from = EdgesOf(layout, mirror_);
    std::array to = EdgesOf(recorded, 1);
    // Where only one of the two has a second lane, the single lane stands for that whole road.
    if ((layout.lane_centre_left_m() == 0) != (recorded.lane_centre_left_m() == 0)) {
      from = {from[0], from[0], from[3], from[3]};
      to = {to[0], to[0], to[3], to[3]};
    }
    edges_ = from;
    first_m_ = to[0];
    for (std::size_t i = 0; i < gains_.size(); ++i)
      gains_[i] =
          to[i + 1] > to[i] ? (to[i + 1] - to[i]) / std::max(from[i + 1] - from[i], 0.01F) : 1;
    // Road that the recording lacks beside its lane is verge, and the lane stays in its place.
    if (to[1] == to[0]) first_m_ -= from[1] - from[0];
  }

  [[nodiscard]] float gain() const { return gains_[1]; }
  float operator()(float left_m) const {
    const float x = mirror_ * left_m;
    return first_m_ + paint::Least(x - edges_[0], 0) +
           gains_[0] * Within(x - edges_[0], edges_[1] - edges_[0]) +
           gains_[1] * Within(x - edges_[1], edges_[2] - edges_[1]) +
           gains_[2] * Within(x - edges_[2], edges_[3] - edges_[2]) + paint::Most(x - edges_[3], 0);
  }

 private:
  static std::array<float, 4> EdgesOf(const RoadLayout& layout, float mirror) {
    const auto road = static_cast<float>(layout.width_m / 2);
    const auto lane = static_cast<float>(layout.lane_width_m / 2);
    const float middle = mirror * static_cast<float>(layout.lane_centre_left_m());
    return {-road, middle - lane, middle + lane, road};
  }

  float mirror_;
  std::array<float, 4> edges_{};
  std::array<float, 3> gains_{};
  float first_m_;
};

class LookLayer {
 public:
  LookLayer(std::shared_ptr<const StoredRecording> recording, const Scene& scene)
      : recording_(std::move(recording)),
        look_(recording_->looks[LookOf(*recording_, scene)]),
        ground_(recording_->GroundOf(LookOf(*recording_, scene))),
        horizon_(recording_->ReadFrame(look_.horizon_frame)),
        road_(*scene.road, scene.layout.width_m),
        width_m_(scene.layout.width_m),
        across_(scene.layout, recording_->layout),
        finish_(*recording_, scene) {
    Rng rng(scene.conditions.seed, "laying");
    first_row_ = static_cast<float>(rng.Uniform() * ground_.height / 2);
    north_rad_ = rng.Uniform(0, 2 * kPi);
  }

  Uprights operator()(const Pose& car, const View& view, Image& frame) const {
    thread_local RoadSurvey survey;
    survey.Take(road_, width_m_ + 2 * (Look::kVergeM - RoadSurvey::kVergeM), car, view);
    thread_local Bearings bearings;
    AimAtHorizon(view.camera.OnCar(car), view, bearings);
    auto next = survey.rows().begin();
    return finish_.Draw(
        car, view,
        [&](int y, LevelRow row) {
          const Vec2 ray = RayOfRow(view.camera, y);
          if (ray.y >= 0) return DrawHorizon(bearings, ray, view.window.width(), row);
          Vectorised([row, count = view.window.width(), field = look_.field * 255] {
            paint::ForEachColumn(0, count, [=](int i) { row.Set(i, field); });
          });
          if (next != survey.rows().end() && next->y == y) DrawRoad(*next++, row);
        },
        frame);
  }

 private:
  // By column: the recorded camera's slope to the left, and how much steeper its rays are there.
  struct Bearings {
    AlignedFloats slopes, stretches;
  };

  // The frame and its mirror image take turns around the compass.
  void AimAtHorizon(const Pose& eye, const View& view, Bearings& bearings) const {
    const Camera& recorded = recording_->camera;
    const double field_rad = 2 * std::atan(recorded.width / 2.0 / recorded.focal_px());
    const double tile_rad = kPi / std::ceil(kPi / (0.95 * field_rad));
    const double heading_rad = Angle(eye.forward) + north_rad_ + 2 * kPi;
    const double step = std::cos(view.camera.pitch_rad) / view.camera.focal_px();
    bearings.slopes.assign(paint::Padded(view.window.width()), 0);
    bearings.stretches.assign(bearings.slopes.size(), 1);
    for (int i = 0; i < view.window.width(); ++i) {
      const double own = (view.camera.width / 2.0 - view.window.left - i - 0.5) * step;
      const double slope =
          std::tan(std::abs(std::fmod(heading_rad + std::atan(own), 2 * tile_rad) - tile_rad) -
                   tile_rad / 2);
      bearings.slopes[i] = static_cast<float>(slope);
      bearings.stretches[i] = static_cast<float>(std::sqrt((1 + slope * slope) / (1 + own * own)));
    }
  }

  void DrawHorizon(const Bearings& bearings, Vec2 ray, int count, LevelRow row) const {
    const Camera& recorded = recording_->camera;
    Vectorised([=, slopes = bearings.slopes.data(), stretches = bearings.stretches.data(),
                reader = horizon_.reader(), right = horizon_.right(), bottom = horizon_.bottom(),
                rise = static_cast<float>(ray.y / std::max(ray.x, 0.01)),
                focal = static_cast<float>(recorded.focal_px()),
                cosine = static_cast<float>(std::cos(recorded.pitch_rad)),
                sine = static_cast<float>(std::sin(recorded.pitch_rad))] {
      paint::ForEachColumn(0, count, [=](int i) {
        const float up = rise * stretches[i];
        const float scale = focal / paint::Most(cosine + sine * up, 0.01F);
        row.Set(i, reader.At(Within(right / 2 - slopes[i] * scale, right),
                             Within(bottom / 2 - (cosine * up - sine) * scale, bottom)));
      });
    });
  }

  // A road that is longer than the look runs back along it.
  void DrawRoad(const RoadSurvey::Row& line, LevelRow row) const {
    constexpr float kFadeM = 3;
    Vectorised([row, first = line.first, end = line.end, along_m = line.along_m.data(),
                left_m = line.left_m.data(), width_m = line.width_m.data(),
                length = line.length_m / static_cast<float>(Look::kRowM), across = across_,
                reader = ground_.reader(), rows = static_cast<float>(ground_.height) / 2,
                first_row = first_row_,
                columns_a_metre = static_cast<float>(1 / recording_->look_column_m()),
                reach_m = static_cast<float>(width_m_ / 2 + Look::kVergeM)] {
      paint::ForEachColumn(first, end, [=](int i) {
        const float turns =
            (along_m[i] * static_cast<float>(1 / Look::kRowM) + first_row) / (2 * rows);
        const float y =
            rows * (1 - std::abs(2 * (turns - static_cast<float>(paint::Cell(turns))) - 1));
        const float x = Look::kColumns / 2.0F + across(left_m[i]) * columns_a_metre;
        const Rgb colour = reader.At(
            Ripmap::Place(x, width_m[i] * across.gain() * columns_a_metre, Look::kColumns),
            Ripmap::Place(y, length, rows));
        row.Set(i, paint::Blend(row.Get(i), colour,
                                paint::Share((reach_m - std::abs(left_m[i])) / kFadeM)));
      });
    });
  }

  std::shared_ptr<const StoredRecording> recording_;
  const Look& look_;
  const Ripmap& ground_;
  Texels horizon_;
  CentreLine road_;
  double width_m_;
  CrossSection across_;
  Finish finish_;
  float first_row_;
  double north_rad_;
};

}  // namespace

Landscape LaidLook(std::shared_ptr<const StoredRecording> recording, const Scene& scene) {
  return LookLayer(std::move(recording), scene);
}

}  // namespace skidpad
