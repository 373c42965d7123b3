#include "skidpad/methods/parking/drawings.h"

#include <algorithm>

#include "skidpad/report/charts.h"
#include "skidpad/report/svg_parts.h"

namespace skidpad::parking {
namespace {

std::string Box(Vec2 size_m, std::string_view paint) {
  return fmt::format(R"(<rect x="{}" y="{}" width="{}" height="{}" rx=".4" {}/>)", -size_m.x / 2,
                     -size_m.y / 2, size_m.x, size_m.y, paint);
}

std::string Placed(Vec2 place_m, double heading_rad, std::string_view shape) {
  return fmt::format(R"x(<g transform="translate({:.2f} {:.2f}) rotate({:.1f})">{}</g>)x",
                     place_m.x, place_m.y, Degrees(heading_rad), shape);
}

// The car, with a mark at its front.
std::string CarShape(std::string_view paint) {
  return Box(kCarSizeM, paint) + R"(<path d="M1-.6 1.8 0 1 .6" stroke="#1d232a"/>)";
}

std::string MovingCar(const Episode& episode) {
  constexpr int kPauseSteps = 6;
  std::string places;
  std::string angles;
  for (int step = 0; step <= episode.steps() + kPauseSteps; ++step) {
    const Motion& car = episode.path[std::min(step, episode.steps())];
    const char* separator = step == 0 ? "" : ";";
    places += fmt::format("{}{:.2f} {:.2f}", separator, car.position_m.x, car.position_m.y);
    angles += fmt::format("{}{:.0f}", separator, Degrees(car.heading_rad));
  }
  const auto animation = [&](std::string_view type, const std::string& values) {
    return fmt::format(R"(<animateTransform attributeName="transform" type="{}" values="{}" )"
                       R"(dur="{:.1f}s" repeatCount="indefinite"/>)",
                       type, values, (episode.steps() + kPauseSteps) * kStepS);
  };
  return fmt::format(R"(<g class="moving">{}<g>{}{}</g></g>)", animation("translate", places),
                     animation("rotate", angles), CarShape(R"(fill="#f5d04a" stroke="#1d232a")"));
}

std::string Spots(const Trial& trial) {
  std::string svg;
  for (int spot = 0; spot < trial.configuration.spots(); ++spot) {
    std::string shape =
        Box(kSpotSizeM, spot == trial.configuration.goal ? R"(fill="#9fdcb4" stroke="#fff")"
                                                         : R"(fill="none" stroke="#fff")");
    if (trial.configuration.IsOccupied(spot))
      shape +=
          Box(kCarSizeM, spot == trial.episode.hit ? R"(fill="#c8322b")" : R"(fill="#6f7882")");
    const Pose pose = SpotPose(spot, trial.configuration.row_spots);
    svg += Placed(pose.origin, Angle(pose.forward), shape);
  }
  if (trial.configuration.walls)
    svg += Box(kWalledSizeM, R"(fill="none" stroke="#1d232a" stroke-width="1")");
  return svg;
}

}  // namespace

std::string LotSvg(const Trial& trial, std::span<const Motion> earlier) {
  const std::vector<Motion>& path = trial.episode.path;
  Interval east{-25, 17};
  Interval north{-19, 19};
  const auto line = [&](std::span<const Motion> cars, std::string_view colour) {
    std::vector<Vec2> places;
    places.reserve(cars.size());
    for (const Motion& car : cars) {
      places.push_back(car.position_m);
      for (const double margin_m : {-3, 3}) {
        svg::Widen(east, std::clamp(car.position_m.x + margin_m, -60.0, 60.0));
        svg::Widen(north, std::clamp(car.position_m.y + margin_m, -60.0, 60.0));
      }
    }
    return fmt::format(R"(<polyline points="{}" stroke="{}" stroke-width=".3"/>)",
                       svg::PointList(places, std::identity()), colour);
  };
  const std::string lines =
      earlier.empty() ? line(path, "#2563b0") : line(earlier, "#2563b0") + line(path, "#c8322b");
  return fmt::format(
      R"x(<svg class="lot" viewBox="{:.1f} {:.1f} {:.1f} {:.1f}" role="img" aria-label="The lot )x"
      R"x(from above" style="background:#dde2e7;aspect-ratio:42/38"><g transform="scale(1 -1)" )x"
      R"x(stroke-width=".2">{}{}{}{}{})x"
      "</g></svg>",
      east.low, -north.high, east.high - east.low, north.high - north.low, Spots(trial),
      Placed(path[0].position_m, path[0].heading_rad, CarShape(R"(fill="#fff" stroke="#2563b0")")),
      lines,
      Placed(path.back().position_m, path.back().heading_rad,
             CarShape(trial.episode.failed() ? R"(fill="none" stroke="#c8322b")"
                                             : R"(fill="none" stroke="#1f7a4d")")),
      MovingCar(trial.episode));
}

std::string LearningCurvesSvg(const SurrogateScores& scores) {
  LineChart chart{"Epoch", "Loss", {{"training"}, {"validation"}}};
  for (const learn::LearningCheck& check : scores.curve) {
    chart.lines[0].points.push_back({static_cast<double>(check.epoch), check.training_loss});
    chart.lines[1].points.push_back({static_cast<double>(check.epoch), check.validation_loss});
  }
  return ToSvg(chart);
}

std::vector<Page::Section::Panel> SaliencyPanels(std::span<const double> saliency,
                                                 SurrogateKind kind) {
  const bool grid = kind == SurrogateKind::kCnn;
  const std::size_t cells = grid ? kGrid.size() : kMaxSpots;
  HeatMap map{.x = {.label = "Column, from the west"}, .decimals = 2};
  for (int column = 0; column < kGrid.columns; ++column)
    map.x.names.push_back(std::to_string(column));
  for (const double value : saliency) map.full_scale = std::max(map.full_scale, std::abs(value));
  const auto row = [&](std::size_t index) {
    const std::span values = saliency.subspan(index * kGrid.columns, kGrid.columns);
    return std::vector(values.begin(), values.end());
  };

  std::vector<Page::Section::Panel> panels;
  if (grid) {
    map.y.names = {"north", "aisle", "aisle", "south"};
    std::size_t first = 0;
    for (const char* channel : {"parked cars", "the goal", "the start"}) {
      map.rows = {row(first + 3), row(first + 2), row(first + 1), row(first)};
      panels.push_back({fmt::format("Saliency of {}", channel), ToSvg(map)});
      first += kGrid.rows;
    }
  } else {
    map.y.names = {"north", "south"};
    map.rows = {row(0), row(1)};
    panels.push_back({"Saliency of parked cars", ToSvg(map)});
  }
  map.x = {.names = grid ? std::vector<std::string>{"heading", "x", "y", "spots a row"}
                         : std::vector<std::string>{"goal", "heading", "x", "y"}};
  map.y.names = {""};
  map.rows = {{saliency.begin() + static_cast<std::ptrdiff_t>(cells), saliency.end()}};
  panels.push_back({"Saliency of the other inputs", ToSvg(map)});
  return panels;
}

}  // namespace skidpad::parking
