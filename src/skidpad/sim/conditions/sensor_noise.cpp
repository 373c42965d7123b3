#include "skidpad/sim/shot.h"

namespace skidpad {
namespace {

Painter AddGrain(double percent, const Scene& /*scene*/, Rng rng) {
  // The difference of two random numbers of five bits has a deviation of 13.06.
  return [step = static_cast<float>(percent / 100 / 13.06),
          seed = static_cast<std::uint32_t>(rng.Bits())](Shot& shot) {
    shot.Paint([step, now = shot.Seed(seed)](Rgb colour, const Ray& ray) {
      const std::uint32_t bits = paint::Hash(now, ray.x, ray.y);
      const auto grain = [=](unsigned from) {
        return step * static_cast<float>(static_cast<int>(bits >> from & 31U) -
                                         static_cast<int>(bits >> (from + 5) & 31U));
      };
      return colour + Rgb{grain(2), grain(12), grain(22)};
    });
  };
}

}  // namespace

Condition SensorNoiseCondition() {
  return {.name = "sensor_noise",
          .unit = "%",
          .meaning = "Of white, as the deviation of each level",
          .words = "with a noisy camera",
          .range = {0, 40},
          .everyday = {0, 4},
          .noticeable = 1,
          .strong = 2.5,
          .painter = AddGrain};
}

}  // namespace skidpad
