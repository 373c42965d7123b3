#include "skidpad/report/svg.h"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "skidpad/base/escape.h"
#include "skidpad/report/svg_parts.h"

namespace skidpad {
namespace {

using namespace svg;

// SVG's y points down. Measuring from the last moment keeps the numbers small on a large map.
Vec2 FromAbove(const Exhibit& exhibit, Vec2 point) {
  const Vec2 away = point - exhibit.moments.back().pose.origin;
  return {away.x, -away.y};
}

}  // namespace

std::string CarTransform(const Exhibit& exhibit, const Exhibit::Moment& moment) {
  const Vec2 at = FromAbove(exhibit, moment.pose.origin);
  return fmt::format("translate({:.2f} {:.2f}) rotate({:.1f})", at.x, at.y,
                     -Degrees(Angle(moment.pose.forward)));
}

std::string TopViewSvg(const Exhibit& exhibit, bool close_up) {
  constexpr std::array<std::string_view, 8> kRoles{"road",  "lane",       "marking",  "trajectory",
                                                   "clean", "collection", "obstacle", "waypoint"};
  const auto from_above = [&](Vec2 point) { return FromAbove(exhibit, point); };
  Interval xs = kNothing;
  Interval ys = kNothing;
  const auto include = [&](Vec2 point) {
    Widen(xs, from_above(point).x);
    Widen(ys, from_above(point).y);
  };
  std::string content;
  for (const Exhibit::Stroke& stroke : exhibit.strokes) {
    content += fmt::format(R"(<polyline class="{}" stroke-width="{}" points="{}"/>)",
                           kRoles[static_cast<std::size_t>(stroke.role)], stroke.width_m,
                           PointList(stroke.points, from_above));
    if (!close_up || stroke.role >= Exhibit::Stroke::Role::kObstacle)
      std::ranges::for_each(stroke.points, include);
  }
  for (const Exhibit::Moment& moment :
       std::span(exhibit.moments).subspan(exhibit.moments.size() / 2))
    include(moment.pose.origin);

  // With one moment there is no replay to frame, so show the road ahead of it.
  if (exhibit.moments.size() == 1) include(exhibit.moments[0].pose.ToWorld({34, 0}));

  const double size_m = std::max(xs.high - xs.low, ys.high - ys.low) * 1.08 + 16;
  const Vec2 corner{(xs.low + xs.high - size_m) / 2, (ys.low + ys.high - size_m) / 2};
  const double bar_m = RoundStep(size_m / 8);
  const Vec2 bar = corner + Vec2{0.04, 0.96} * size_m;
  content +=
      fmt::format(R"(<polygon class="car" transform="{}" points="{}"/>)",
                  CarTransform(exhibit, exhibit.moments.back()),
                  PointList(exhibit.body, [](Vec2 point) { return Vec2{point.x, -point.y}; }));
  content += fmt::format(R"(<path class="bar" d="M{:.1f} {:.1f}h{}"/>)", bar.x, bar.y, bar_m);
  content += Label(bar - Vec2{0, size_m * 0.02}, "start", fmt::format("{:g} m", bar_m),
                   fmt::format(R"(style="font-size:{:.2f}px")", size_m / 20));
  return fmt::format(
      R"(<svg class="top" role="img" aria-label="The road and the car's path from above" viewBox="{:.1f} {:.1f} {:.1f} {:.1f}">{}</svg>)",
      corner.x, corner.y, size_m, size_m, content);
}

std::string PlotSvg(const Exhibit::Plot& plot) {
  Interval times = kNothing;
  Interval values = plot.allowed.value_or(Interval{0, 0});
  for (const Exhibit::Plot::Line& line : plot.lines) {
    for (const Vec2 point : line.points) {
      Widen(times, point.x);
      Widen(values, point.y);
    }
  }
  const double room = 0.08 * (values.high - values.low) + 0.01;
  const Scale x{{times.low, std::max(times.high, times.low + 0.1)}, {38, 510}};
  const Scale y{{values.low - room, values.high + room}, {128, 24}};

  std::string svg = Label({0, 13}, "start", plot.title, R"(class="title")");
  if (plot.allowed) {
    svg += fmt::format(
        R"(<rect class="allowed" x="{}" width="{}" y="{:.1f}" height="{:.1f}"><title>The whole car is inside its lane</title></rect>)",
        x.pixels.low, x.pixels.high - x.pixels.low, y(plot.allowed->high),
        y(plot.allowed->low) - y(plot.allowed->high));
  }
  for (const double tick : y.Ticks(5))
    svg += fmt::format(R"(<path class="grid" d="M{} {:.1f}H{}"/>)", x.pixels.low, y(tick),
                       x.pixels.high);
  svg += TickLabels(x, y, 8, " s");
  for (std::size_t i = plot.lines.size(); i-- > 0;) {
    const std::string_view role = i == 0 ? "subject" : "reference";
    svg += fmt::format(
        R"(<polyline class="{}" points="{}"/>)", role,
        PointList(plot.lines[i].points, [&](Vec2 point) { return Vec2{x(point.x), y(point.y)}; }));
    if (i > 0) svg += Label({x.pixels.high, 13}, "end", "dashed: " + plot.lines[i].label);
  }
  svg += fmt::format(
      R"svg(<path class="cursor" data-x0="{:.3f}" data-per-second="{:.5f}" transform="translate({:.1f})" d="M0 {}V{}"/>)svg",
      x(0), x(1) - x(0), x(times.high), y.pixels.low, y.pixels.high);
  return fmt::format(
      R"(<svg class="plot" role="img" aria-label="{}" viewBox="0 0 524 148">{}</svg>)",
      EscapeMarkup(plot.title), svg);
}

std::string FeatureMapSvg(const FeatureMap& map, const Findings::Grid& grid) {
  const Scale x{map.x.range, {52, 322}};
  const Scale y{map.y.range, {206, 6}};
  const Vec2 cell = Vec2{x.pixels.high - x.pixels.low, y.pixels.low - y.pixels.high} / kMapCells;
  std::string svg;
  for (int column = 0; column < kMapCells; ++column) {
    for (int row = 0; row < kMapCells; ++row) {
      const Tally& tally = grid[column][row];
      const Vec2 corner{x.pixels.low + column * cell.x, y.pixels.low - (row + 1) * cell.y};
      const double share = tally.failures == 0 ? 1
                                               : 0.3 + 0.7 * static_cast<double>(tally.failures) /
                                                           static_cast<double>(tally.simulations);
      svg += fmt::format(
          R"(<rect class="{}" x="{:.1f}" y="{:.1f}" width="{:.1f}" height="{:.1f}" fill-opacity="{:.2f}"><title>{} of {} failed</title></rect>)",
          tally.failures > 0      ? "failed"
          : tally.simulations > 0 ? "passed"
                                  : "untried",
          corner.x, corner.y, cell.x - 1, cell.y - 1, share, tally.failures, tally.simulations);
      if (tally.failures > 0) {
        svg += Label(corner + Vec2{cell.x / 2, cell.y / 2 + 3}, "middle",
                     tally.failures < 1000 ? std::to_string(tally.failures)
                                           : fmt::format("{}k", tally.failures / 1000),
                     R"(class="count")");
      }
    }
  }
  svg += TickLabels(x, y, 5, "");
  svg +=
      Label({(x.pixels.low + x.pixels.high) / 2, 238}, "middle", map.x.label, R"(class="title")");
  svg += Label({-(y.pixels.low + y.pixels.high) / 2, 13}, "middle", map.y.label,
               R"svg(class="title" transform="rotate(-90)")svg");
  return fmt::format(
      R"(<svg class="map" role="img" aria-label="Failures by {} and {}" viewBox="0 0 336 244">{}</svg>)",
      EscapeMarkup(map.x.label), EscapeMarkup(map.y.label), svg);
}

}  // namespace skidpad
