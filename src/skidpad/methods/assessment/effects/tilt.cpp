#include "skidpad/methods/assessment/effect.h"

namespace skidpad::assessment {

// A knock has twisted the sign on its post and made it lean. What it hid is filled in.
void Tilt(Easel& easel) {
  constexpr double kDistanceInRadii = 8;
  const Vec2 twist = Direction(easel.rng.Sign() * Radians(easel.Level({15, 28, 40, 52, 63})));
  const Vec2 lean = Direction(easel.rng.Sign() * Radians(easel.Level({5, 10, 16, 23, 30})));
  const Sign& sign = easel.sign;
  const Picture before = easel.picture;
  // Boxes are seldom tight, so the hole is a little larger than the outline.
  Stencil hole(before.width, before.height);
  const double reach_px = 1.3 * Norm(sign.box.half());
  const Area around = Area::Around(sign.box.centre(), {reach_px, reach_px});
  hole.Shade(around, [&](Vec2 place, float) {
    const double outside = DistanceOutside(sign.outline, sign.ToLocal(place));
    return static_cast<float>(Cover((outside - 0.07) * sign.radius_px()));
  });
  FillIn(easel.picture, hole);

  const Pose leaning{sign.box.centre(), lean};
  const double distance_px = kDistanceInRadii * reach_px;
  easel.picture.Shade(around, [&](Vec2 place, Rgb pixel) {
    const Vec2 seen = leaning.ToLocal(place);
    const double across = seen.x / (twist.x - seen.x * twist.y / distance_px);
    const Vec2 source =
        leaning.origin + Vec2{across, seen.y * (1 + across * twist.y / distance_px)};
    const double cover = sign.CoverAt(source);
    return cover > 0 ? Mix(pixel, Sample(before, source), cover) : pixel;
  });
}

}  // namespace skidpad::assessment
