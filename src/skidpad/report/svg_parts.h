#pragma once

// Pieces for drawing SVG by hand.

#include <fmt/format.h>

#include <cmath>
#include <limits>
#include <string>
#include <vector>

#include "skidpad/base/escape.h"
#include "skidpad/base/geometry.h"
#include "skidpad/base/text.h"

namespace skidpad::svg {

inline constexpr Interval kNothing{std::numeric_limits<double>::infinity(),
                                   -std::numeric_limits<double>::infinity()};

inline void Widen(Interval& range, double value) {
  range = {std::min(range.low, value), std::max(range.high, value)};
}

// 1, 2 or 5 times a power of ten: the smallest that is at least `least`.
inline double RoundStep(double least) {
  const double power = std::pow(10, std::floor(std::log10(least)));
  for (const double factor : {1, 2, 5}) {
    if (factor * power >= least * 0.999) return factor * power;
  }
  return 10 * power;
}

// Maps values to pixels.
struct Scale {
  Interval values;
  Interval pixels;

  double operator()(double value) const {
    return std::lerp(pixels.low, pixels.high, (value - values.low) / (values.high - values.low));
  }
  [[nodiscard]] std::vector<double> Ticks(double at_most) const {
    const double step = RoundStep((values.high - values.low) / at_most);
    std::vector<double> ticks;
    for (auto i = std::lround(std::ceil(values.low / step));
         static_cast<double>(i) * step <= values.high + step * 1e-9; ++i) {
      ticks.push_back(static_cast<double>(i) * step);
    }
    return ticks;
  }
};

template <class ToPixel>
std::string PointList(const std::vector<Vec2>& points, const ToPixel& to_pixel) {
  std::string text;
  for (const Vec2 point : points) {
    const Vec2 pixel = to_pixel(point);
    text += fmt::format("{:.2f},{:.2f} ", pixel.x, pixel.y);
  }
  return text;
}

inline std::string Label(Vec2 at, std::string_view anchor, std::string_view text,
                         std::string_view attributes = "") {
  return fmt::format(R"(<text x="{:.1f}" y="{:.1f}" text-anchor="{}" {}>{}</text>)", at.x, at.y,
                     anchor, attributes, EscapeMarkup(text));
}

inline std::string TickLabels(const Scale& x, const Scale& y, double x_ticks,
                              std::string_view x_unit) {
  std::string svg;
  for (const double tick : x.Ticks(x_ticks))
    svg += Label({x(tick), y.pixels.low + 14}, "middle", fmt::format("{:g}{}", tick, x_unit));
  for (const double tick : y.Ticks(5))
    svg += Label({x.pixels.low - 5, y(tick) + 4}, "end", fmt::format("{:g}", tick));
  return svg;
}

}  // namespace skidpad::svg
