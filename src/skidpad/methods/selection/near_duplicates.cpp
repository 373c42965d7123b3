#include "skidpad/methods/selection/near_duplicates.h"

#include <map>

namespace skidpad::selection {
namespace {

constexpr double kSameLengthShare = 0.03;
constexpr double kSameHeadingRad = 0.06;
constexpr std::size_t kMostRivals = 64;  // In each bucket.

struct Shape {
  explicit Shape(const Road& road) : log_length(std::log(road.length_m())) {
    const double step_m = road.length_m() / static_cast<double>(headings_rad.size());
    double heading_rad = 0;
    for (std::size_t i = 0; i < headings_rad.size(); ++i) {
      heading_rad += step_m * road.CurvatureAt((static_cast<double>(i) + 0.5) * step_m, step_m / 2);
      headings_rad[i] = static_cast<float>(heading_rad);
    }
  }

  [[nodiscard]] bool Resembles(const Shape& other) const {
    return std::abs(log_length - other.log_length) < kSameLengthShare &&
           std::ranges::equal(
               headings_rad, other.headings_rad,
               [](float a, float b) { return std::abs(a - b) < kSameHeadingRad; });
  }

  double log_length;
  std::array<float, 32> headings_rad{};
};

}  // namespace

std::size_t DeferNearDuplicates(Roads roads, std::vector<std::size_t>& order) {
  std::map<std::pair<long, long>, std::vector<Shape>> buckets;
  std::vector<bool> is_new(roads.size());
  for (const std::size_t i : order) {
    const Shape shape{Road(roads[i]->points)};
    const long length = std::lround(shape.log_length / kSameLengthShare);
    const long turn = std::lround(shape.headings_rad.back() / kSameHeadingRad);
    bool seen = false;
    for (long near = 0; near < 9 && !seen; ++near) {
      const auto bucket = buckets.find({length + near / 3 - 1, turn + near % 3 - 1});
      seen = bucket != buckets.end() &&
             std::ranges::any_of(bucket->second, std::bind_front(&Shape::Resembles, &shape));
    }
    is_new[i] = !seen;
    std::vector<Shape>& own = buckets[{length, turn}];
    if (!seen && own.size() < kMostRivals) own.push_back(shape);
  }
  return order.size() -
         std::ranges::stable_partition(order, [&](std::size_t i) { return is_new[i]; }).size();
}

}  // namespace skidpad::selection
