#include "skidpad/methods/rebuilding/look_ground.h"

#include "skidpad/sim/recorded/texels.h"
#include "skidpad/stats/summary.h"

namespace skidpad::rebuilding {
namespace {

// Those in which both edges of the road were seen from about as near as they usually are. The
// inside of a tight bend is not.
std::vector<int> WellSeenRows(const Strip& strip, int reach) {
  const int width = strip.colours.width;
  std::vector<double> furthest(strip.colours.height);
  for (int y = 0; y < strip.colours.height; ++y) {
    for (const int x : {width / 2 - reach, width / 2 + reach}) {
      const int distance = strip.distances[y * width + x];
      furthest[y] = std::max(furthest[y], distance == 0 ? 1000.0 : distance);
    }
  }
  const double most =
      std::max(std::ranges::min(furthest), std::min(1.4 * Quantile(furthest, 0.4) + 1, 255.0));
  std::vector<int> rows;
  for (int y = 0; y < strip.colours.height; ++y) {
    if (furthest[y] <= most) rows.push_back(y);
  }
  const std::size_t count =
      std::max<std::size_t>(rows.size() / Ripmap::kRowsMultiple, 1) * Ripmap::kRowsMultiple;
  rows.resize(count, rows.back());
  return rows;
}

// From 0 to 255. Nothing if no such cell was seen.
std::optional<Rgb> MiddleColour(const Strip& strip, const std::function<bool(int column)>& counts) {
  std::array<std::vector<double>, 3> levels;
  for (int x = 0; x < strip.colours.width; ++x) {
    for (int y = 0, end = counts(x) ? strip.colours.height : 0; y < end; y += 8) {
      if (strip.distances[y * strip.colours.width + x] == 0) continue;
      for (int i = 0; i < 3; ++i) levels[i].push_back(strip.colours.Pixel(x, y)[i]);
    }
  }
  if (levels[0].empty()) return std::nullopt;
  const auto middle = [&](int i) {
    return static_cast<float>(std::max(Quantile(levels[i], 0.5), 1.0));
  };
  return Rgb{middle(0), middle(1), middle(2)};
}

}  // namespace

LookGround GroundOfLook(const Strip& strip, double half_road_columns, double columns_a_metre) {
  const int width = strip.colours.width;
  const auto beyond_edge_m = [&](int column) {
    return (std::abs(column + 0.5 - width / 2.0) - half_road_columns) / columns_a_metre;
  };
  const Rgb asphalt = MiddleColour(strip, [&](int column) {
                        return beyond_edge_m(column) < -0.3;
                      }).value_or(Rgb{90, 90, 90});
  const Rgb field =
      MiddleColour(strip, [&](int column) { return beyond_edge_m(column) > 4; }).value_or(asphalt);
  const std::vector<int> rows =
      WellSeenRows(strip, static_cast<int>(half_road_columns + 0.5 * columns_a_metre));
  Image ground(width, static_cast<int>(rows.size()));
  for (int x = 0; x < width; ++x) {
    const Rgb usual = MiddleColour(strip, [&](int column) { return column == x; }).value_or(field);
    for (int y = 0; y < ground.height; ++y) {
      std::ranges::copy(
          std::array{std::lround(usual.r), std::lround(usual.g), std::lround(usual.b)},
          ground.Pixel(x, y));
      if (strip.distances[rows[y] * width + x] > 0)
        std::copy_n(strip.colours.Pixel(x, rows[y]), 3, ground.Pixel(x, y));
    }
  }
  return {std::move(ground), asphalt * (1 / 255.0), field * (1 / 255.0)};
}

}  // namespace skidpad::rebuilding
