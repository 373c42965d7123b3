#include "skidpad/methods/assessment/effect.h"

namespace skidpad::assessment {

// The scene slides past during the exposure.
void MotionBlur(Easel& easel) {
  const double slide = easel.Level({0.012, 0.025, 0.045, 0.07, 0.1});
  BoxBlur(easel.picture, 1 + slide * easel.side_px(), 1);
}

}  // namespace skidpad::assessment
