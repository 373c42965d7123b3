#include "skidpad/methods/rebuilding/edges.h"

#include "skidpad/base/error.h"
#include "skidpad/base/parallel.h"
#include "skidpad/methods/rebuilding/edge_map.h"
#include "skidpad/stats/summary.h"

namespace skidpad::rebuilding {
namespace {

// In columns of an edge map.
constexpr int kNarrowestLane = 30;
constexpr int kWidestLane = 300;
constexpr int kLineColumns = 4;

// The driver's weaving is smoothed away, so that the road runs nearly along it.
Route RouteOf(const Path& path, double height_m) {
  const std::vector<Path::Stop>& stops = path.stops;
  const int count = std::max(1, static_cast<int>(stops.back().driven_m / height_m));
  std::vector<Vec2> points;
  auto stop = stops.begin() + 1;
  for (int i = 0; i <= count; ++i) {
    const double driven_m = stops.back().driven_m * i / count;
    while (stop + 1 != stops.end() && stop->driven_m < driven_m) ++stop;
    const Path::Stop& before = *(stop - 1);
    points.push_back(Lerp(before.pose.origin, stop->pose.origin,
                          (driven_m - before.driven_m) / (stop->driven_m - before.driven_m)));
  }
  return {path, Smoothed(points, 7)};
}

struct CrossSection {
  int lane = 0;    // Columns between the middles of its two lines.
  int second = 0;  // 1 if another lane lies to the left, and -1 if to the right.
  Markings markings = Markings::kNone;
};

// An edge map straightened along a pair of its edges. Columns count from the right one.
class Straightened {
 public:
  explicit Straightened(const EdgeMap& map) : map_(map) {
    for (int width = kNarrowestLane; width <= kWidestLane; width += 2) {
      if (EdgeMap::Trace trace = map.Follow(std::array{width}); trace.score > trace_.score)
        trace_ = std::move(trace);
    }
  }

  [[nodiscard]] std::optional<CrossSection> Section() const {
    if (trace_.columns.empty()) return std::nullopt;
    const int car = static_cast<int>(
        OverRows(0.5, [&](int row, int origin) { return map_.CarAt(row) - origin; }));
    const std::optional<int> right = NextEdge(car, car - kWidestLane);
    const std::optional<int> left = NextEdge(car, car + kWidestLane);
    if (!left || !right || *left - *right < kNarrowestLane) return std::nullopt;
    CrossSection section{*left - *right};
    // On the right, a strip without a line of its own is the hard shoulder.
    const std::optional<int> far = NextEdge(*right - 4 * kLineColumns, *right - 2 * section.lane);
    if (far && IsLine(*far) && 6 * std::abs(*right - *far - section.lane) < section.lane &&
        HasRoadBeyond(*right, -section.lane))
      section.second = -1;
    if (HasRoadBeyond(*left, section.lane)) section.second = 1;
    if (IsLine(*left) && IsLine(*right)) section.markings = Markings::kEdgesOnly;
    if (section.second != 0) section.markings = CentreLineAt(section.second > 0 ? *left : *right);
    return section;
  }

 private:
  template <class Measure>
  [[nodiscard]] double OverRows(double share, const Measure& measure) const {
    std::vector<double> values(map_.rows());
    for (int row = 0; row < map_.rows(); ++row) values[row] = measure(row, trace_.columns[row]);
    return Quantile(std::move(values), share);
  }
  [[nodiscard]] double EdgeAt(int column, double share) const {
    return OverRows(share, [&](int row, int origin) { return map_.Edge(row, origin + column); });
  }
  // Dashes cover a quarter of their line.
  [[nodiscard]] double Lasting(int column) const { return EdgeAt(column, 0.85); }
  [[nodiscard]] Eigen::Array3d ColourAt(int column, double share) const {
    Eigen::Array3d colour;
    for (int i = 0; i < 3; ++i)
      colour[i] = OverRows(
          share, [&](int row, int origin) { return map_.Colour(row, origin + column)[i]; });
    return colour;
  }

  // The middle of the first ridge on the way.
  [[nodiscard]] std::optional<int> NextEdge(int from, int to) const {
    const int step = to > from ? 1 : -1;
    double floor = Lasting(from);
    for (int column = from; column != to; column += step) {
      floor = std::min(floor, Lasting(column));
      if (Lasting(column) < std::lerp(floor, 1, 0.4)) continue;
      double sum = 0;
      double weights = 0;
      for (int i = 0; i <= 3 * kLineColumns; ++i, column += step) {
        const double weight = std::max(0.0, Lasting(column) - std::lerp(floor, 1, 0.3));
        sum += weight * column;
        weights += weight;
      }
      return static_cast<int>(std::lround(sum / weights));
    }
    return std::nullopt;
  }

  [[nodiscard]] bool IsLine(int column) const {
    return OverRows(0.85, [&](int row, int origin) {
             const auto red = [&](int offset) {
               return map_.Colour(row, origin + column + offset)[0];
             };
             return std::max({red(-1), red(0), red(1)}) -
                    std::max(red(-2 * kLineColumns), red(2 * kLineColumns));
           }) > 20;
  }

  // Whether it is a line, with a lane's width of the same surface on its other side.
  [[nodiscard]] bool HasRoadBeyond(int line, int lane) const {
    return IsLine(line) && std::ranges::all_of(std::array{1, 2, 3}, [&](int quarters) {
             return (ColourAt(line + lane * quarters / 4, 0.5) - ColourAt(line - lane / 2, 0.5))
                        .abs()
                        .maxCoeff() < 20;
           });
  }

  [[nodiscard]] Markings CentreLineAt(int column) const {
    const Eigen::Array3d colour = ColourAt(column, 0.85);
    if (colour[2] < 0.7 * colour[0]) return Markings::kSolidYellow;
    return EdgeAt(column, 0.25) < Lasting(column) / 2 ? Markings::kDashedWhite
                                                      : Markings::kSolidWhite;
  }

  const EdgeMap& map_;
  EdgeMap::Trace trace_;
};

// A strong ridge has a flat top, anywhere on which a trace can lie.
double ShiftToRidges(const EdgeMap& map, int row, int column, std::span<const int> offsets) {
  double moment = 0;
  double mass = 0.5;
  for (const int offset : offsets) {
    for (int shift = -2 * kLineColumns; shift <= 2 * kLineColumns; ++shift) {
      const double weight = std::max(0.0, map.Edge(row, column + offset + shift) - 0.4);
      moment += weight * shift;
      mass += weight;
    }
  }
  return moment / mass;
}

// That of the middle width, among pieces from all over the routes.
std::optional<CrossSection> UsualSection(std::span<const Route> routes, const Footage& footage,
                                         const Calibration& calibration, int threads) {
  constexpr int kPieceRows = 120;
  constexpr std::size_t kMostPieces = 15;
  const double row_m = EdgeMap::kRowHeights * std::exp(calibration.rig[kLogHeight]);
  std::vector<std::pair<const Route*, int>> pieces;
  for (const Route& route : routes) {
    for (int row = 0; row == 0 || row + kPieceRows / 2.0 < route.line.length_m() / row_m;
         row += kPieceRows)
      pieces.emplace_back(&route, row);
  }
  const std::size_t count = std::min(pieces.size(), kMostPieces);
  std::vector<CrossSection> sections;
  for (const auto& section : ParallelMap(count, threads, [&](std::size_t i) {
         const auto [route, row] = pieces[i * pieces.size() / count];
         return Straightened(EdgeMap(*route, row, kPieceRows, footage, calibration)).Section();
       })) {
    if (section) sections.push_back(*section);
  }
  if (2 * sections.size() < count) return std::nullopt;
  std::ranges::sort(sections, {}, &CrossSection::lane);
  CrossSection usual = sections[sections.size() / 2];
  const auto votes = [&](const CrossSection& one) {
    return std::ranges::count_if(sections, [&](const CrossSection& other) {
      return one.second == other.second && one.markings == other.markings;
    });
  };
  const CrossSection commonest = std::ranges::max(sections, {}, votes);
  return CrossSection{usual.lane, commonest.second, commonest.markings};
}

}  // namespace

FoundRoad FindRoad(const Footage& footage, std::span<Path> paths, const Calibration& calibration,
                   int threads) {
  const double height_m = std::exp(calibration.rig[kLogHeight]);
  std::vector<Route> routes;
  routes.reserve(paths.size());
  for (const Path& path : paths) routes.push_back(RouteOf(path, height_m));
  const std::optional<CrossSection> section = UsualSection(routes, footage, calibration, threads);
  if (!section) {
    throw InputError(
        "{}: shows no road: the ground has no lines or edges that run along both sides of the car",
        footage.path.string());
  }
  const int lane = section->lane;
  const int second = section->second;
  std::vector offsets{lane};
  if (second != 0) offsets.push_back(second > 0 ? 2 * lane : -lane);
  // A centre line is the same from both sides, which the edges are not.
  const std::vector guides =
      second == 0 ? std::vector{0, lane} : std::vector{second > 0 ? lane : 0};
  const double column_m = EdgeMap::kColumnHeights * height_m;
  const double width_m =
      ((second == 0 ? 1 : 2) * lane + (section->markings == Markings::kNone ? 0 : kLineColumns)) *
      column_m;
  return {{width_m, second == 0 ? width_m : width_m / 2, second < 0 ? Side::kLeft : Side::kRight,
           section->markings},
          ParallelMap(routes.size(), threads, [&](std::size_t i) {
            const EdgeMap map(routes[i], 0, std::numeric_limits<int>::max(), footage, calibration);
            const std::vector<int> columns = map.Follow(offsets, /*may_widen=*/second == 0).columns;
            for (std::size_t stop = 0; second == 0 && stop < paths[i].stops.size(); ++stop) {
              const double row = routes[i].places[stop].along_m / (EdgeMap::kRowHeights * height_m);
              paths[i].stops[stop].road_is_wider =
                  map.IsWider(columns, static_cast<int>(row), lane);
            }
            std::vector<Vec2> points;
            for (int row = 0; row < map.rows(); ++row) {
              const double middle = columns[row] + ShiftToRidges(map, row, columns[row], guides) +
                                    0.5 + lane * (1 + second) / 2.0 - EdgeMap::kColumns / 2.0;
              points.push_back(
                  routes[i]
                      .line.PoseAt((row + 0.5) * EdgeMap::kRowHeights * height_m, middle * column_m)
                      .origin);
            }
            return Smoothed(points, 4);
          })};
}

}  // namespace skidpad::rebuilding
