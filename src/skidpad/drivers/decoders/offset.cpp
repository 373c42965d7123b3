// One number: how far to the side the lane's centre is, at the camera or some way ahead of it.
#include "skidpad/drivers/decoders/decoder.h"

namespace skidpad {
namespace {

class OffsetDecoder final : public Decoder {
 public:
  OffsetDecoder(const Fields& table, const Camera& camera)
      : origin_(camera.OnCar({})),
        ahead_m_(table.Number("ahead_m", {0, 100}, 0)),
        gain_(LeftSign(table) * table.Number("scale", {1e-6, 1e6}, 1)) {}

  [[nodiscard]] std::size_t size() const override { return 1; }
  [[nodiscard]] Guidance Decode(std::span<const float> values, const Car& /*car*/) const override {
    return {.path = {origin_.ToWorld({ahead_m_, gain_ * values[0]})}};
  }
  // A point beside the car says nothing of its heading, so pursuing that would swing for ever.
  [[nodiscard]] std::string_view usual_controller() const override {
    return ahead_m_ < 3 ? "pid" : "pure-pursuit";
  }

 private:
  Pose origin_;
  double ahead_m_;
  double gain_;
};

}  // namespace

DecoderKind OffsetDecoding() {
  return {"offset",
          {"ahead_m", "positive", "scale"},
          /*gives_path=*/true,
          [](const Fields& table, const DecoderSetting& setting) -> std::unique_ptr<Decoder> {
            return std::make_unique<OffsetDecoder>(table, setting.camera);
          },
          "positive = 'left'"};
}

}  // namespace skidpad
