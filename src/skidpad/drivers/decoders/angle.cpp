// One number: an angle, a share of full lock or a curvature.
#include "skidpad/drivers/decoders/decoder.h"

namespace skidpad {
namespace {

class AngleDecoder final : public Decoder {
 public:
  explicit AngleDecoder(const Fields& table) : unit_(AngleUnit::Read(table)) {}

  [[nodiscard]] std::size_t size() const override { return 1; }
  [[nodiscard]] Guidance Decode(std::span<const float> values, const Car& car) const override {
    return unit_.Steer(values[0], car);
  }
  [[nodiscard]] std::optional<AngleUnit> angle() const override { return unit_; }

 private:
  AngleUnit unit_;
};

}  // namespace

AngleUnit AngleUnit::Read(const Fields& table) {
  enum class Unit { kShareOfLock, kRadians, kDegrees, kCurvature };
  constexpr std::array<std::string_view, 4> kUnits{"share", "rad", "deg", "1/m"};
  const auto unit = table.Choice<Unit>("unit", kUnits);
  if (unit != Unit::kShareOfLock && table.Has("full_lock_deg"))
    table.Reject("full_lock_deg", "applies only to unit = \"share\"");
  const double unit_size = unit == Unit::kShareOfLock
                               ? Radians(table.Number("full_lock_deg", {0.01, 1000}))
                           : unit == Unit::kDegrees ? Radians(1)
                                                    : 1;
  return {LeftSign(table) * unit_size * table.Number("scale", {1e-6, 1e6}, 1),
          unit == Unit::kCurvature, unit == Unit::kShareOfLock};
}

Guidance AngleUnit::Steer(double value, const Car& car) const {
  if (is_curvature) return {std::atan(value * gain * car.wheelbase_m())};
  return is_share ? Guidance{value * gain, std::abs(gain)} : Guidance{value * gain};
}

DecoderKind AngleDecoding() {
  return {"angle",
          {"unit", "positive", "full_lock_deg", "scale"},
          /*gives_path=*/false,
          [](const Fields& table, const DecoderSetting&) -> std::unique_ptr<Decoder> {
            return std::make_unique<AngleDecoder>(table);
          },
          "unit = 'deg'\npositive = 'right'"};
}

}  // namespace skidpad
