#pragma once

#include <limits>
#include <memory>

#include "skidpad/drivers/card_tables.h"
#include "skidpad/drivers/preparation.h"
#include "skidpad/sim/camera.h"
#include "skidpad/sim/car.h"

namespace skidpad {

// What a network asks for: an angle, or a path, as its decoder's kind says.
struct Guidance {
  double steer_rad = 0;
  double lock_rad = std::numeric_limits<double>::infinity();  // Where that angle saturates.
  std::vector<Vec2> path;  // In the car's frame, nearest first. Empty if it sees none.
};

// How a number becomes a road-wheel angle.
struct AngleUnit {
  double gain = 1;  // Times this, it is radians with left positive, or a curvature.
  bool is_curvature = false;
  bool is_share = false;  // Of full lock, so it saturates at 1.

  static AngleUnit Read(const Fields& table);
  [[nodiscard]] Guidance Steer(double value, const Car& car) const;
};

// Says what part of one output means. Immutable, so threads can share it.
class Decoder {
 public:
  virtual ~Decoder() = default;

  // How many values it reads, from the card's `index` on.
  [[nodiscard]] virtual std::size_t size() const = 0;
  [[nodiscard]] virtual Guidance Decode(std::span<const float> values, const Car& car) const = 0;

  // Much the same, but with a slope for an attack to follow. Nothing if there is no such form.
  [[nodiscard]] virtual std::optional<Guidance> DecodeSmoothly(std::span<const float> values,
                                                               const Car& car) const {
    return Decode(values, car);
  }
  // Whether the values mark this place of the camera's frame, given in shares of its sides.
  [[nodiscard]] virtual bool Marks(std::span<const float> /*values*/, Vec2 /*place*/) const {
    return false;
  }
  // Only a plain angle can be trained here.
  [[nodiscard]] virtual std::optional<AngleUnit> angle() const { return std::nullopt; }
  // Of the controller that suits it, where the card names none.
  [[nodiscard]] virtual std::string_view usual_controller() const { return "direct"; }
};

// What a decoder may need of the rest of the card.
struct DecoderSetting {
  const nn::Port& output;
  std::size_t available;  // The output's values from `index` on.
  const Camera& camera;
  const ImageFormat& image;
};

// A `kind` of [steering]. Beside its `keys` that table has `output` and `index`.
struct DecoderKind {
  std::string_view name;
  KeyList keys;
  bool gives_path;
  std::unique_ptr<Decoder> (*read)(const Fields& table, const DecoderSetting& setting);
  std::string_view example;  // Keys that are enough for the contract test, as TOML.
};

std::span<const DecoderKind> DecoderKinds();

}  // namespace skidpad
