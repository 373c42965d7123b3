#include "skidpad/methods/assessment/effect.h"

namespace skidpad::assessment {

// Paints the other annotated objects out, a fifth more of each with every severity.
void Removal(Easel& easel) {
  Stencil gone(easel.picture.width, easel.picture.height);
  // Boxes are often a little tight.
  for (Area& other : easel.others) other = Area::Around(other.centre(), other.half() * 1.08);
  for (Area other : easel.others) {
    other.high.y = std::lerp(other.low.y, other.high.y, 1.0 * easel.severity / kSeverities);
    gone.Shade(other, [&](Vec2 place, float before) {
      const double cover = other.Within(Area::Around(place, {0.5, 0.5})).size();
      return easel.sign.CoverAt(place) > 0 ? 0 : std::max(before, static_cast<float>(cover));
    });
  }
  // The fill takes no colour from the objects, nor from the sign.
  Stencil unknown(gone.width, gone.height);
  const auto all = [](Vec2, float) { return 1.0F; };
  unknown.Shade(easel.sign.box, all);
  for (const Area& other : easel.others) unknown.Shade(other, all);
  Picture emptied = easel.picture;
  FillIn(emptied, unknown);
  easel.picture.Shade(easel.picture.Whole(), [&](Vec2 place, Rgb pixel) {
    return Mix(pixel, emptied.At(place), gone.At(place));
  });
}

}  // namespace skidpad::assessment
