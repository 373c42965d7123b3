#pragma once

#include <span>

#include "skidpad/base/geometry.h"

namespace skidpad {

// The least-squares line of y on x. Slope and correlation are 0 if x or y does not vary.
struct LineFit {
  double slope = 0;
  double correlation = 0;
  Vec2 mean;
  Vec2 deviation;  // Of the population.
};

LineFit FitLine(std::span<const Vec2> points);

}  // namespace skidpad
