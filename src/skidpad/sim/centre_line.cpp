#include "skidpad/sim/centre_line.h"
#include <algorithm>
#include "skidpad/road/validity.h"

namespace skidpad {
namespace {

// Narrows `range` to the y for which `offset + slope * y` is not negative.
void KeepWhereNotNegative(double offset, double slope, Interval& range) {
  if (slope > 0) {
    range.low = std::max(range.low, -offset / slope);
  } else if (slope < 0) {
    range.high = std::min(range.high, -offset / slope);
  } else if (offset < 0) {
    range.high = -std::numeric_limits<double>::infinity();
  }
}

std::vector<CentreLine::Node> NodesWithRunOut(const Road& road, std::span<const Vec2> run_out) {
  std::vector<CentreLine::Node> nodes;
  for (const auto points : {road.nodes(), run_out}) {
    for (const Vec2 point : points) nodes.push_back({.position = point});
  }
  for (std::size_t i = 0; i + 1 < nodes.size(); ++i) {
    const Vec2 chord = nodes[i + 1].position - nodes[i].position;
    nodes[i].direction = nodes[i + 1].direction = nodes[i + 1].mitre = Unit(chord);
    nodes[i].mitre = nodes[i].mitre + nodes[i].direction;
    nodes[i + 1].along_m = nodes[i].along_m + Norm(chord);
  }
  return nodes;
}

}  // namespace

CentreLine::CentreLine(const Road& road, double width_m)
    : CentreLine(road, RunOut(road, width_m)) {}

CentreLine::CentreLine(const Road& road, std::span<const Vec2> run_out)
    : nodes(NodesWithRunOut(road, run_out)), segment_boxes(nodes.size() - 1, [&](std::size_t i) {
        return Box::Spanning(nodes[i].position, nodes[i + 1].position);
      }) {}

void CentreLine::FindSpans(const Pose& eye, const View& view, std::span<const GroundLine> lines,
                           const Reach& reach, std::vector<std::vector<RoadSpan>>& spans) const {
  for (auto& of_line : spans) of_line.clear();
  const PixelWindow& window = view.window;
  const auto first_line = std::ranges::lower_bound(lines, window.top, {}, &GroundLine::row);
  const auto end_line = std::ranges::lower_bound(lines, window.bottom, {}, &GroundLine::row);
  const double reach_m = reach.aside_m;
  const double focal_px = view.camera.focal_px();
  const Pose turned{{}, eye.forward};

  if (first_line == end_line) return;
  const double middle = view.camera.width / 2.0;
  const double widest_slope =
      (std::max(middle - window.left, window.right - middle) + 2) / focal_px;
  // Neighbouring segments start at nearly the same line, so the search goes on from the last.
  auto nearer = first_line;
  double wraps_m = 0;
  const double behind_m = (end_line - 1)->x_m - 1.21 * reach_m;

  segment_boxes.ForEachTouching(Box::Around(eye.origin, reach.ahead_m), [&](std::size_t i) {
    const Node& from = nodes[i];
    const Node& to = nodes[i + 1];
    const Vec2 start = eye.ToLocal(from.position);
    const Vec2 end = eye.ToLocal(to.position);
    if (std::max(start.x, end.x) < behind_m) return;
    const Vec2 start_mitre = turned.ToLocal(from.mitre);
    const Vec2 end_mitre = turned.ToLocal(to.mitre);
    // A mitre is about two units long.
    const double spread_m =
        0.6 * reach_m * std::max(std::abs(start_mitre.y), std::abs(end_mitre.y));
    const double farthest_m = std::max(start.x, end.x) + spread_m;
    const double nearest_m = std::min(start.x, end.x) - spread_m;
    while (nearer != first_line && (nearer - 1)->x_m <= farthest_m) --nearer;
    while (nearer != end_line && nearer->x_m > farthest_m) ++nearer;
    if (nearer == end_line || nearer->x_m < nearest_m) return;
    // Unless the road has a kink here, its verges end within this of the axis.
    const bool is_smooth = std::min(Dot(from.mitre, from.mitre), Dot(to.mitre, to.mitre)) > 3;
    const double aside_m =
        is_smooth ? std::max(std::min(start.y, end.y), -std::max(start.y, end.y)) - 1.2 * reach_m
                  : 0;
    while (wraps_m + reach.period_m <= from.along_m) wraps_m += reach.period_m;
    const Vec2 forward = turned.ToLocal(from.direction);
    for (auto line = nearer; line != end_line && line->x_m >= nearest_m; ++line) {
      if (aside_m > widest_slope * line->depth) return;
      const Vec2 on_axis{line->x_m, 0};
      const double left_m = Cross(forward, on_axis - start);
      Interval y_m{-1e9, 1e9};
      KeepWhereNotNegative(Dot(on_axis - start, start_mitre), start_mitre.y, y_m);
      KeepWhereNotNegative(-Dot(on_axis - end, end_mitre), -end_mitre.y, y_m);
      KeepWhereNotNegative(reach_m + left_m, forward.x, y_m);
      KeepWhereNotNegative(reach_m - left_m, -forward.x, y_m);
      const auto column = [&](double y) {
        return static_cast<int>(std::clamp<double>(
            view.camera.width / 2.0 + 0.5 - y * focal_px / line->depth, window.left, window.right));
      };
      const int first_column = column(y_m.high);
      const int end_column = column(y_m.low);
      if (first_column >= end_column) continue;
      const double along_m = from.along_m - wraps_m + Dot(forward, on_axis - start);
      spans[static_cast<std::size_t>(line - lines.begin())].push_back(
          {first_column, end_column, static_cast<float>(left_m), static_cast<float>(along_m),
           static_cast<float>(forward.x), static_cast<float>(forward.y)});
    }
  });
}

}  // namespace skidpad
