#include "skidpad/report/charts.h"

#include <algorithm>
#include <array>

#include "skidpad/base/escape.h"
#include "skidpad/report/svg_parts.h"
#include "skidpad/stats/summary.h"

namespace skidpad {
namespace {

using namespace svg;

constexpr double kLetterPx = 6.2;

std::string_view Colour(std::size_t index) {
  constexpr auto kColours =
      std::to_array<std::string_view>({"#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00",
                                       "#56b4e9", "#6a3d9a", "#1d232a", "#8c8c1e", "#8a949e"});
  return kColours[index % kColours.size()];
}

Interval WithRoom(Interval range) {
  const double size = range.high - range.low;
  return {range.low, range.high + (size > 0 ? 0.04 * size : 1)};
}

std::string Frame(std::string_view description, Vec2 size, const std::string& content) {
  return fmt::format(R"(<svg role="img" aria-label="{}" viewBox="0 0 {:.0f} {:.0f}">{}</svg>)",
                     EscapeMarkup(description), size.x, size.y, content);
}

std::string Title(Vec2 at, std::string_view text) {
  return Label(at, "middle", text, R"(class="title")");
}

std::string UprightTitle(double y, std::string_view text) {
  return Label({-y, 12}, "middle", text, R"svg(class="title" transform="rotate(-90)")svg");
}

double Middle(const Scale& scale) { return (scale.pixels.low + scale.pixels.high) / 2; }

std::string BoxAndWhiskers(const std::vector<double>& values, const Scale& x, double y) {
  const double low = Quantile(values, 0.25);
  const double high = Quantile(values, 0.75);
  const Interval fence{low - 1.5 * (high - low), high + 1.5 * (high - low)};
  Interval whiskers{low, high};
  std::string drawn;
  for (const double value : values) {
    if (fence.Contains(value)) {
      Widen(whiskers, value);
    } else {
      drawn += fmt::format(R"(<circle cx="{:.1f}" cy="{}" r="2" fill="none"/>)", x(value), y);
    }
  }
  return drawn +
         fmt::format(R"(<path d="M{0:.1f} {1}H{2:.1f}M{3:.1f} {1}H{4:.1f}"/>)"
                     R"(<rect x="{2:.1f}" y="{5}" width="{6:.1f}" height="14" fill-opacity="0.3"/>)"
                     R"(<path stroke-width="2.5" d="M{7:.1f} {5}v14"/>)",
                     x(whiskers.low), y, x(low), x(high), x(whiskers.high), y - 7, x(high) - x(low),
                     x(Quantile(values, 0.5)));
}

std::string AxisLabels(const HeatMap::Axis& axis, const Scale& scale, bool upright, double beside) {
  const auto label = [&](double pixel, std::string_view text) {
    return upright ? Label({beside - 5, pixel + 4}, "end", text)
                   : Label({pixel, beside + 14}, "middle", text);
  };
  std::string drawn;
  const auto count = static_cast<double>(axis.names.size());
  for (std::size_t i = 0; i < axis.names.size(); ++i) {
    const double share = (static_cast<double>(i) + 0.5) / count;
    drawn += label(std::lerp(scale.pixels.low, scale.pixels.high, upright ? 1 - share : share),
                   axis.names[i]);
  }
  if (axis.names.empty() && axis.range.high > axis.range.low) {
    for (const double tick : scale.Ticks(5)) drawn += label(scale(tick), fmt::format("{:g}", tick));
  }
  return drawn;
}

}  // namespace

std::string ToSvg(const LineChart& chart) {
  Interval xs = kNothing;
  Interval ys{0, 0};
  std::size_t longest = 0;
  for (const LineChart::Line& line : chart.lines) {
    longest = std::max(longest, line.label.size());
    for (const Vec2 point : line.points) {
      Widen(xs, point.x);
      Widen(ys, point.y);
    }
  }
  if (xs.low >= xs.high) xs = xs.low == xs.high ? WithRoom(xs) : Interval{0, 1};
  const double legend_px = std::min(200.0, 34 + kLetterPx * static_cast<double>(longest));
  const Scale x{xs, {54, 510 - legend_px}};
  const Scale y{chart.y_range.value_or(WithRoom(ys)), {224, 8}};
  std::string drawn;
  for (const double tick : y.Ticks(5)) {
    drawn += fmt::format(R"(<path class="grid" d="M{} {:.1f}H{}"/>)", x.pixels.low, y(tick),
                         x.pixels.high);
  }
  for (std::size_t i = 0; i < chart.lines.size(); ++i) {
    const LineChart::Line& line = chart.lines[i];
    const Vec2 key{x.pixels.high + 12, 14 + 16 * static_cast<double>(i)};
    drawn += fmt::format(
        R"(<g stroke="{}" stroke-width="2" stroke-dasharray="{}"><polyline points="{}"/><path d="M{} {}h14"/></g>)",
        Colour(i), line.dashed ? "4 3" : "none",
        PointList(line.points, [&](Vec2 point) { return Vec2{x(point.x), y(point.y)}; }), key.x,
        key.y);
    drawn += Label(key + Vec2{19, 4}, "start", line.label);
  }
  return Frame(chart.y_label + " against " + chart.x_label, {520, 260},
               drawn + TickLabels(x, y, 6, "") + Title({Middle(x), 255}, chart.x_label) +
                   UprightTitle(Middle(y), chart.y_label));
}

std::string ToSvg(const BoxPlot& plot) {
  constexpr double kRowPx = 24;
  Interval values{0, 0};
  std::size_t longest = 0;
  for (const BoxPlot::Group& group : plot.groups) {
    longest = std::max(longest, group.label.size());
    for (const double value : group.values) Widen(values, value);
  }
  const Scale x{WithRoom(values),
                {std::min(220.0, 14 + kLetterPx * static_cast<double>(longest)), 505}};
  const double bottom = kRowPx * static_cast<double>(plot.groups.size()) + 4;
  std::string drawn;
  for (const double tick : x.Ticks(6)) {
    drawn += fmt::format(R"(<path class="grid" d="M{:.1f} 4V{}"/>)", x(tick), bottom) +
             Label({x(tick), bottom + 14}, "middle", fmt::format("{:g}", tick));
  }
  for (std::size_t i = 0; i < plot.groups.size(); ++i) {
    const double y = 4 + kRowPx * (static_cast<double>(i) + 0.5);
    drawn += Label({x.pixels.low - 8, y + 4}, "end", plot.groups[i].label);
    if (plot.groups[i].values.empty()) continue;
    drawn += fmt::format(R"(<g stroke="{0}" fill="{0}">{1}</g>)", Colour(i),
                         BoxAndWhiskers(plot.groups[i].values, x, y));
  }
  return Frame(plot.value_label, {520, bottom + 36},
               drawn + Title({Middle(x), bottom + 31}, plot.value_label));
}

std::string ToSvg(const HeatMap& map) {
  double full_scale = map.full_scale;
  std::size_t columns = 1;
  for (const auto& row : map.rows) {
    columns = std::max(columns, row.size());
    for (const double value : row) {
      if (map.full_scale == 0 && std::abs(value) > full_scale) full_scale = std::abs(value);
    }
  }
  std::size_t longest = 5;
  for (const std::string& name : map.y.names) longest = std::max(longest, name.size());
  const double left = 22 + kLetterPx * static_cast<double>(longest);
  const Vec2 cell{260 / static_cast<double>(columns), 20};
  const Scale x{map.x.range, {left, left + 260}};
  const Scale y{map.y.range, {6 + cell.y * static_cast<double>(map.rows.size()), 6}};
  std::string drawn;
  for (std::size_t row = 0; row < map.rows.size(); ++row) {
    for (std::size_t column = 0; column < map.rows[row].size(); ++column) {
      const double value = map.rows[row][column];
      const bool empty = std::isnan(value) || value == 0;
      const Vec2 corner{left + static_cast<double>(column) * cell.x,
                        6 + static_cast<double>(row) * cell.y};
      drawn += fmt::format(
          R"(<rect fill="{}" x="{:.1f}" y="{:.1f}" width="{:.1f}" height="{:.1f}" fill-opacity="{:.2f}"><title>{:.3g}</title></rect>)",
          empty       ? "#f1f3f5"
          : value > 0 ? "#ee5a4a"
                      : "#4a8fe0",
          corner.x, corner.y, cell.x - 1, cell.y - 1,
          empty ? 1 : 0.12 + 0.88 * std::min(1.0, std::abs(value) / full_scale), value);
      if (map.decimals && !std::isnan(value)) {
        drawn += Label(corner + Vec2{cell.x / 2, cell.y / 2 + 3}, "middle",
                       fmt::format("{:.{}f}", value, *map.decimals), R"(class="count")");
      }
    }
  }
  return Frame(map.y.label + " by " + map.x.label, {left + 274, y.pixels.low + 37},
               drawn + AxisLabels(map.x, x, false, y.pixels.low) +
                   AxisLabels(map.y, y, true, left) +
                   Title({Middle(x), y.pixels.low + 32}, map.x.label) +
                   UprightTitle(Middle(y), map.y.label));
}

}  // namespace skidpad
