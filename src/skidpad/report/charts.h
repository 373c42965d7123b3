#pragma once

// Charts for a page's panels, as SVG with all text escaped.

#include <optional>
#include <string>
#include <vector>

#include "skidpad/base/geometry.h"

namespace skidpad {

struct LineChart {
  struct Line {
    std::string label;
    std::vector<Vec2> points;
    bool dashed = false;
  };
  std::string x_label;
  std::string y_label;
  std::vector<Line> lines;
  std::optional<Interval> y_range;  // By default from 0, or the least value, to the greatest.
};
std::string ToSvg(const LineChart& chart);

// Quartiles, whiskers within 1.5 times their distance, and the values beyond. A row for each group,
// in the colour that a line chart gives the same place.
struct BoxPlot {
  struct Group {
    std::string label;
    std::vector<double> values;
  };
  std::string value_label;
  std::vector<Group> groups;
};
std::string ToSvg(const BoxPlot& plot);

// Red above 0 and blue below.
struct HeatMap {
  // Either `names`, one for each cell, or a `range`.
  struct Axis {
    std::string label;
    Interval range;
    std::vector<std::string> names;
  };
  Axis x;
  Axis y;
  std::vector<std::vector<double>> rows;  // The top one first. NaN leaves a cell empty.
  double full_scale = 0;                  // The darkest value; by default the largest.
  std::optional<int> decimals;            // If set, cells show their values.
};
std::string ToSvg(const HeatMap& map);

}  // namespace skidpad
