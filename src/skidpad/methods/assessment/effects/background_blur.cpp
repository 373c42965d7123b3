#include "skidpad/methods/assessment/effect.h"

namespace skidpad::assessment {

// A lens focused on the sign. The sign is left out of the blur, so that it gets no halo.
void BackgroundBlur(Easel& easel) {
  const double width_px = 1 + easel.Level({0.012, 0.025, 0.045, 0.075, 0.12}) * easel.side_px();
  Stencil sign(easel.picture.width, easel.picture.height);
  sign.Shade(easel.sign.box,
             [&](Vec2 place, float) { return easel.sign.CoverAt(place) > 0 ? 1.0F : 0.0F; });
  Picture background = easel.picture;
  FillIn(background, sign);
  BoxBlur(background, width_px, width_px);
  easel.picture.Shade(easel.picture.Whole(), [&](Vec2 place, Rgb pixel) {
    return sign.At(place) > 0 ? pixel : background.At(place);
  });
}

}  // namespace skidpad::assessment
