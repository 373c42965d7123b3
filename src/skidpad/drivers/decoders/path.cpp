// Waypoints on the road ahead, nearest first.
#include "skidpad/drivers/decoders/decoder.h"

namespace skidpad {
namespace {

class PathDecoder final : public Decoder {
 public:
  PathDecoder(const Fields& table, const DecoderSetting& setting)
      : camera_(setting.camera.OnCar({})),
        origin_(table.Choice<Origin>(
            "origin", std::array<std::string_view, 3>{"camera", "centre", "rear-axle"},
            Origin::kCamera)),
        ahead_m_(table.Numbers("ahead_m", {0, 1000})),
        scale_(table.Number("scale", {1e-6, 1e6}, 1)),
        sign_(LeftSign(table)) {
    const bool only_sideways = !ahead_m_.empty();
    const std::int64_t last_axis = setting.output.shape.empty() ? 0 : setting.output.shape.back();
    stride_ = table.Integer("stride", {1, 1e6}, only_sideways ? 1 : last_axis == 3 ? 3 : 2);
    if (only_sideways && table.Has("forward_index"))
      table.Reject("forward_index", "give this or ahead_m, not both");
    forward_ = table.Integer("forward_index", {0, 1e9}, 0);
    sideways_ = table.Integer("sideways_index", {0, 1e9}, only_sideways || forward_ == 1 ? 0 : 1);
    if (!only_sideways && forward_ == sideways_)
      table.Reject("sideways_index", "must differ from forward_index");
    const std::size_t last = std::max(forward_, sideways_);
    const std::size_t room =
        last < setting.available ? (setting.available - 1 - last) / stride_ + 1 : 0;
    points_ =
        table.Integer("points", {1, 1e4}, static_cast<int>(only_sideways ? ahead_m_.size() : room));
    if (points_ == 0 || points_ > room || points_ > 10'000) {
      table.Reject("points",
                   fmt::format("there must be from 1 to 10000, and output '{}', which is "
                               "{}, has room for {}",
                               setting.output.name, nn::ShapeText(setting.output.shape), room));
    }
    if (only_sideways && ahead_m_.size() != points_)
      table.Reject("ahead_m", "must list one distance for each point");
  }

  [[nodiscard]] std::size_t size() const override {
    return (points_ - 1) * stride_ + std::max(forward_, sideways_) + 1;
  }

  [[nodiscard]] Guidance Decode(std::span<const float> values, const Car& car) const override {
    const Pose origin = origin_ == Origin::kCamera
                            ? camera_
                            : Pose{{origin_ == Origin::kRearAxle ? -car.rear_axle_m : 0, 0}};
    Guidance guidance;
    for (std::size_t i = 0; i < points_; ++i) {
      guidance.path.push_back(
          origin.ToWorld({ahead_m_.empty() ? scale_ * values[i * stride_ + forward_] : ahead_m_[i],
                          sign_ * scale_ * values[i * stride_ + sideways_]}));
    }
    return guidance;
  }

  [[nodiscard]] std::string_view usual_controller() const override { return "pure-pursuit"; }

 private:
  enum class Origin { kCamera, kCentre, kRearAxle };

  Pose camera_;
  Origin origin_;
  std::vector<double> ahead_m_;
  double scale_;
  double sign_;
  std::size_t stride_ = 0, forward_ = 0, sideways_ = 0, points_ = 0;
};

}  // namespace

DecoderKind PathDecoding() {
  return {"path",
          {"points", "stride", "forward_index", "sideways_index", "ahead_m", "origin", "positive",
           "scale"},
          /*gives_path=*/true,
          [](const Fields& table, const DecoderSetting& setting) -> std::unique_ptr<Decoder> {
            return std::make_unique<PathDecoder>(table, setting);
          },
          "points = 2\npositive = 'left'"};
}

}  // namespace skidpad
