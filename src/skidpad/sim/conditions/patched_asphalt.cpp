#include "skidpad/sim/surface_patch.h"

namespace skidpad {
namespace {

Painter MendAsphalt(double percent, const Scene& scene, Rng rng) {
  using namespace paint;
  constexpr float kLengthM = 4;
  const auto seed = static_cast<std::uint32_t>(rng.Bits());
  const auto share = static_cast<float>(percent / 100);
  const auto half_m = static_cast<float>(scene.layout.width_m / 2);
  const float strip_m = half_m / std::round(half_m / 1.6F);
  return [=, lines = PaintedLines(scene.layout)](Shot& shot) {
    shot.PaintRoad([=](Rgb colour, const Spot& spot) {
      const int strip = Cell(spot.left_m / strip_m);
      const float slabs = spot.along_m / kLengthM + Random(seed, strip);
      const int slab = Cell(slabs);
      const float draw = Random(seed + 1, slab, strip) / share;
      const float inside =
          Band(spot.left_m - (static_cast<float>(strip) + 0.5F) * strip_m, strip_m / 2,
               spot.width_m) *
          Band((slabs - static_cast<float>(slab) - 0.5F) * kLengthM, kLengthM / 2, spot.length_m) *
          Band(spot.left_m, half_m, spot.width_m);
      // Most are fresh and dark, and some are concrete.
      const float change = Pick(draw < 0.7F, -0.55F + 0.4F * draw, Pick(draw < 1, 0.4F, 0));
      return Times(colour, 1 + change * inside * (1 - lines(spot, 0)));
    });
  };
}

}  // namespace

Condition PatchedAsphaltCondition() {
  return {.name = "patched_asphalt",
          .unit = "%",
          .meaning = "Of the road that has been mended in another shade",
          .words = "on patched asphalt",
          .range = {0, 80},
          .everyday = {0, 40},
          .noticeable = 10,
          .strong = 25,
          .painter = MendAsphalt};
}

}  // namespace skidpad
