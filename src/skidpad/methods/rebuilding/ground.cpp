#include "skidpad/methods/rebuilding/ground.h"

#include <Eigen/Dense>

namespace skidpad::rebuilding {
namespace {

void ReadBetweenPixels(const Image& image, double x, double y, std::uint8_t* colour) {
  const int left = static_cast<int>(x);
  const int top = static_cast<int>(y);
  const std::uint8_t* above = image.Pixel(left, top);
  const std::uint8_t* below = image.Pixel(left, top + 1);
  for (int i = 0; i < 3; ++i) {
    const double upper = above[i] + (x - left) * (above[i + 3] - above[i]);
    const double lower = below[i] + (x - left) * (below[i + 3] - below[i]);
    colour[i] = static_cast<std::uint8_t>(std::rint(upper + (y - top) * (lower - upper)));
  }
}

}  // namespace

Route::Route(const Path& own_path, std::vector<Vec2> points)
    : path(&own_path), line(std::move(points)) {
  for (const Path::Stop& stop : path->stops)
    places.push_back(line.Locate(stop.pose.origin, places.empty() ? 0 : places.back().segment));
}

Strip StripAlong(const Route& route, const StripShape& shape, const Footage& footage,
                 const Calibration& calibration) {
  const double height_m = std::exp(calibration.rig[kLogHeight]);
  const double sight_m = 35 * height_m;
  const Eigen::Matrix3d to_place = RaysOf(calibration.rig).inverse();
  const std::vector<double>& tops = calibration.bonnet_tops;
  Strip strip{Image(shape.columns, shape.rows)};
  strip.distances.resize(strip.colours.bytes.size() / 3);
  // By row. A frame that is further back sees further to the sides, so what is seen grows outwards.
  std::vector<std::pair<int, int>> spans(shape.rows);
  const auto row_at = [&](double along_m) {
    return static_cast<int>(
        std::clamp((along_m - shape.first_m) / shape.row_m, 0.0, 1.0 * shape.rows));
  };
  for (std::size_t i = route.places.size(); i-- > 0;) {
    const int first_row = row_at(route.places[i].along_m);
    const int end_row = row_at(route.places[i].along_m + sight_m);
    if (first_row == end_row) continue;
    const Pose& car = route.path->stops[i].pose;
    const Image frame = footage.Load(route.path->stops[i].frame);
    for (int row = first_row; row < end_row; ++row) {
      auto& [first, end] = spans[row];
      if (end - first == shape.columns) continue;
      const Pose middle = route.line.PoseAt(shape.first_m + (row + 0.5) * shape.row_m);
      const Vec2 origin = car.ToLocal(middle.origin);
      const Vec2 left = Pose{{}, car.forward}.ToLocal(LeftOf(middle.forward)) * shape.column_m;
      const Eigen::Vector3d start = to_place * Eigen::Vector3d(origin.x, origin.y, -height_m);
      const Eigen::Vector3d step = to_place * Eigen::Vector3d(left.x, left.y, 0);
      const std::size_t at = static_cast<std::size_t>(row) * shape.columns;
      for (int column = 0; column < shape.columns; ++column) {
        if (column == first && first < end) column = end;
        if (column == shape.columns || strip.distances[at + column] > 0) continue;
        const Eigen::Vector3d seen = start + step * (column + 0.5 - shape.columns / 2.0);
        const double x = seen.x() / seen.z() * frame.height + (frame.width - 1) / 2.0;
        const double y = seen.y() / seen.z() * frame.height + (frame.height - 1) / 2.0;
        const bool in_frame = seen.z() > 0 && x >= 0 && x < frame.width - 1 && y >= 0;
        if (!in_frame ||
            y >=
                tops[static_cast<std::size_t>(x / frame.width * static_cast<double>(tops.size()))] *
                        frame.height -
                    2)
          continue;
        ReadBetweenPixels(frame, x, y, strip.colours.Pixel(column, row));
        strip.distances[at + column] =
            static_cast<std::uint8_t>(std::clamp(origin.x / height_m, 1.0, 255.0));
      }
      if (first == end) first = end = shape.columns / 2;
      while (first > 0 && strip.distances[at + first - 1] > 0) --first;
      while (end < shape.columns && strip.distances[at + end] > 0) ++end;
    }
  }
  return strip;
}

std::vector<Vec2> Smoothed(std::span<const Vec2> points, double reach) {
  const auto count = std::ssize(points);
  const auto most = static_cast<std::ptrdiff_t>(3 * reach);
  std::vector<Vec2> smooth;
  for (std::ptrdiff_t i = 0; i < count; ++i) {
    Eigen::Matrix3d squares = 1e-9 * Eigen::Matrix3d::Identity();
    Eigen::Matrix<double, 3, 2> sums = Eigen::Matrix<double, 3, 2>::Zero();
    for (auto j = std::max(i - most, std::ptrdiff_t{0}); j < std::min(i + most + 1, count); ++j) {
      const double t = static_cast<double>(j - i) / reach;
      const Eigen::Vector3d powers(1, t, t * t);
      const Vec2 away = points[j] - points[i];
      squares += std::exp(-t * t / 2) * powers * powers.transpose();
      sums += std::exp(-t * t / 2) * powers * Eigen::RowVector2d(away.x, away.y);
    }
    const Eigen::RowVector2d shift = (squares.inverse() * sums).row(0);
    smooth.push_back(points[i] + Vec2{shift[0], shift[1]});
  }
  return smooth;
}

}  // namespace skidpad::rebuilding
