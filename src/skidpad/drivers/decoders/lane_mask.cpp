// A picture of the lane's lines, or of its area, over the model's image. Its rows are laid on the
// ground, and the lane is followed from the nearest to the farthest.
#include "skidpad/drivers/decoders/decoder.h"
#include "skidpad/sim/projection.h"

namespace skidpad {
namespace {

constexpr double kRowSpacingM = 0.4;
constexpr double kFarthestRowM = 30;

// Follows the middle of a lane outwards, given the sideways places of edges at each distance.
class LaneTracker {
 public:
  explicit LaneTracker(double lane_width_m)
      : usual_half_m_(lane_width_m / 2), half_m_(usual_half_m_) {}

  // Nothing if no edge is where the lane could have one.
  std::optional<double> Centre(double ahead_m, std::span<const double> edges_m) {
    const double step_m = ahead_m - last_.x;
    const double expected_m = last_.y + slope_ * step_m;
    double left_m = 1e9;  // From the expected centre.
    double right_m = 1e9;
    for (const double edge_m : edges_m) {
      double& side_m = edge_m > expected_m ? left_m : right_m;
      side_m = std::min(side_m, std::abs(edge_m - expected_m));
    }
    // The longer nothing was seen, the further the lane may have turned.
    const double gate_m = found_ ? std::min(half_m_, 0.5 + 0.15 * step_m) : 1.2 * half_m_;
    const double left_error_m = left_m - half_m_;
    const double right_error_m = half_m_ - right_m;
    double error_m =
        std::abs(left_error_m) < std::abs(right_error_m) ? left_error_m : right_error_m;
    const double half_m = (left_m + right_m) / 2;
    if (std::abs(half_m / usual_half_m_ - 1) < 0.3 && std::abs(left_m - right_m) / 2 < gate_m) {
      error_m = (left_m - right_m) / 2;
      half_m_ = std::lerp(half_m_, half_m, 0.5);
    }
    if (std::abs(error_m) > gate_m) return std::nullopt;
    if (found_) slope_ = std::clamp(slope_ + error_m / (step_m + 1.5), -1.0, 1.0);
    found_ = true;
    last_ = {ahead_m, expected_m + error_m};
    return last_.y;
  }

 private:
  double usual_half_m_;
  double half_m_;
  bool found_ = false;
  Vec2 last_;
  double slope_ = 0;
};

class LaneMaskDecoder final : public Decoder {
 public:
  LaneMaskDecoder(const Fields& table, const DecoderSetting& setting)
      : camera_(setting.camera),
        crop_(setting.image.crop),
        shows_area_(table.Choice<std::size_t>(
                        "shows", std::array<std::string_view, 2>{"lines", "area"}, 0) == 1),
        lane_width_m_(table.Number("lane_width_m", {1, 24}, 3.6)) {
    ReadShape(table, setting);
    for (const double channel : table.Numbers("channels", {0, channels_ - 1.0})) {
      if (channel != std::floor(channel)) table.Reject("channels", "must be whole numbers");
      marking_.push_back(static_cast<int>(channel));
    }
    // The first of several classes is the background.
    for (int i = channels_ > 1 ? 1 : 0; i < channels_ && !table.Has("channels"); ++i)
      marking_.push_back(i);
    if (marking_.empty()) table.Reject("channels", "must list at least one");
    if (table.Has("threshold") || channels_ == 1)
      threshold_ = table.Number("threshold", kModestNumber, 0.5);
    PlanRows();
    if (scans_.empty()) {
      table.Reject("kind", fmt::format("with this camera and crop, the mask shows no road within "
                                       "{} m",
                                       kFarthestRowM));
    }
  }

  [[nodiscard]] std::size_t size() const override {
    return static_cast<std::size_t>(channels_) * rows_ * columns_;
  }

  [[nodiscard]] Guidance Decode(std::span<const float> values, const Car& /*car*/) const override {
    Guidance guidance;
    LaneTracker tracker(lane_width_m_);
    for (const Scan& scan : scans_) {
      if (const auto left_m = tracker.Centre(scan.ahead_m, EdgesIn(values, scan)))
        guidance.path.push_back(camera_.OnCar({}).ToWorld({scan.ahead_m, *left_m}));
    }
    return guidance;
  }

  [[nodiscard]] std::optional<Guidance> DecodeSmoothly(std::span<const float> /*values*/,
                                                       const Car& /*car*/) const override {
    return std::nullopt;
  }

  [[nodiscard]] bool Marks(std::span<const float> values, Vec2 place) const override {
    const double column = (place.x * camera_.width - crop_.left) * columns_ / crop_.width();
    const double row = (place.y * camera_.height - crop_.top) * rows_ / crop_.height();
    return column >= 0 && column < columns_ && row >= 0 && row < rows_ &&
           IsSet(values, static_cast<int>(row), static_cast<int>(column));
  }

  [[nodiscard]] std::string_view usual_controller() const override { return "pure-pursuit"; }

 private:
  // A row of the mask, on the ground before the camera.
  struct Scan {
    int row;
    double ahead_m;
    Interval left_m;  // Of its right and its left end.
  };

  void ReadShape(const Fields& table, const DecoderSetting& setting) {
    nn::Shape shape = setting.output.shape;
    while (shape.size() > 3 && shape[0] == 1) shape.erase(shape.begin());
    if (shape.size() == 2) shape.insert(shape.begin(), 1);
    if (shape.size() != 3 || nn::ElementCount(shape) != setting.available) {
      table.Reject("kind", fmt::format("needs a whole output of rows, columns and perhaps "
                                       "channels, and '{}' is {}",
                                       setting.output.name, nn::ShapeText(setting.output.shape)));
    }
    const bool channels_last =
        table.Choice<std::size_t>("layout", std::array<std::string_view, 2>{"chw", "hwc"},
                                  shape[2] < shape[0] ? 1 : 0) == 1;
    if (channels_last) std::ranges::rotate(shape, shape.begin() + 2);
    channels_ = static_cast<int>(shape[0]);
    rows_ = static_cast<int>(shape[1]);
    columns_ = static_cast<int>(shape[2]);
    pixel_step_ = channels_last ? channels_ : 1;
    channel_step_ = channels_last ? 1 : rows_ * columns_;
  }

  void PlanRows() {
    Camera lens = camera_;
    lens.offset_m = {};
    lens.yaw_rad = 0;
    for (int row = rows_ - 1; row >= 0; --row) {
      const double y = crop_.top + (row + 0.5) * crop_.height() / rows_;
      const auto left = GroundOfPixel(lens, {static_cast<double>(crop_.left), y});
      const auto right = GroundOfPixel(lens, {static_cast<double>(crop_.right), y});
      if (!left || !right || left->x > kFarthestRowM) break;
      if (scans_.empty() || left->x >= scans_.back().ahead_m + kRowSpacingM)
        scans_.push_back({row, left->x, {right->y, left->y}});
    }
  }

  [[nodiscard]] bool IsSet(std::span<const float> values, int row, int column) const {
    const float* pixel = &values[(static_cast<std::size_t>(row) * columns_ + column) * pixel_step_];
    const auto score = [&](int channel) { return pixel[channel * channel_step_]; };
    if (threshold_)
      return std::ranges::any_of(marking_,
                                 [&](int channel) { return score(channel) > threshold_; });
    int best = 0;
    for (int channel = 1; channel < channels_; ++channel)
      best = score(channel) > score(best) ? channel : best;
    return std::ranges::count(marking_, best) > 0;
  }

  // The middles of lines, or the borders of areas.
  [[nodiscard]] std::vector<double> EdgesIn(std::span<const float> values, const Scan& scan) const {
    std::vector<double> edges_m;
    const auto add = [&](double column) {
      edges_m.push_back(std::lerp(scan.left_m.high, scan.left_m.low, column / columns_));
    };
    for (int column = 0; column < columns_; ++column) {
      const int first = column;
      while (column < columns_ && IsSet(values, scan.row, column)) ++column;
      if (column == first) continue;
      if (!shows_area_) add((first + column) / 2.0);
      if (shows_area_ && first > 0) add(first);
      if (shows_area_ && column < columns_) add(column);
    }
    return edges_m;
  }

  Camera camera_;
  PixelWindow crop_;
  bool shows_area_;
  double lane_width_m_;
  int channels_ = 0, rows_ = 0, columns_ = 0;
  std::size_t pixel_step_ = 0, channel_step_ = 0;
  std::vector<int> marking_;
  std::optional<double> threshold_;  // Without one, the channel with the highest score counts.
  std::vector<Scan> scans_;          // Nearest first.
};

}  // namespace

DecoderKind LaneMaskDecoding() {
  return {"lane-mask",
          {"shows", "layout", "channels", "threshold", "lane_width_m"},
          /*gives_path=*/true,
          [](const Fields& table, const DecoderSetting& setting) -> std::unique_ptr<Decoder> {
            return std::make_unique<LaneMaskDecoder>(table, setting);
          },
          "shows = 'area'"};
}

}  // namespace skidpad
