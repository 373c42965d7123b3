#include "skidpad/methods/rebuilding/assembly.h"

#include <nlohmann/json.hpp>

#include "skidpad/base/files.h"
#include "skidpad/base/parallel.h"
#include "skidpad/stats/summary.h"

namespace skidpad::rebuilding {
namespace {

using Look = Recording::Look;

std::size_t StopAt(const Route& route, double along_m) {
  const auto found = std::ranges::find_if(route.places, [&](const RoadPlace& place) { return place.along_m >= along_m; });
  return std::min<std::size_t>(found - route.places.begin(), route.places.size() - 1);
}

std::vector<Vec2> PointsAlong(const Road& road, double from_m, double to_m) {
  const int steps = static_cast<int>((to_m - from_m) / 4);
  std::vector<Vec2> points;
  for (int i = 0; i <= steps; ++i) {
    const Vec2 point = road.PoseAt(std::lerp(from_m, to_m, 1.0 * i / steps)).origin;
    points.push_back(Vec2{std::rint(1000 * point.x), std::rint(1000 * point.y)} / 1000);
  }
  return points;
}

// They overlap, because a drive ends before its road does.
void AddStretches(const Route& route, std::size_t first_frame, Recording& recording) {
  constexpr double kUsualM = 100;
  constexpr double kOverlapM = 10;
  const double length_m = route.line.length_m() - kLeadInM - kOverlapM;
  const int count = std::max(1, static_cast<int>(std::lround(length_m / kUsualM)));
  for (int i = 0; i < count; ++i) {
    const double from_m = kLeadInM + length_m * i / count;
    const double to_m = from_m + length_m / count + kOverlapM;
    recording.stretches.push_back({PointsAlong(route.line, from_m, to_m), PointsAlong(route.line, to_m + 4, to_m + 100),
                                   first_frame + StopAt(route, from_m - 40), first_frame + StopAt(route, to_m + 5) + 1});
  }
}

Rgb MiddleColour(const Strip& strip, const std::function<bool(int column)>& counts) {
  std::array<std::vector<double>, 3> levels;
  for (int y = 0; y < strip.colours.height; y += 8) {
    for (int x = 0; x < strip.colours.width; ++x) {
      if (!counts(x) || !strip.seen[y * strip.colours.width + x]) continue;
      for (int i = 0; i < 3; ++i) levels[i].push_back(strip.colours.Pixel(x, y)[i]);
    }
  }
  const auto middle = [&](int i) { return static_cast<float>(std::max(Quantile(levels[i], 0.5), 1.0) / 255); };
  return {middle(0), middle(1), middle(2)};
}

// What no frame saw is as the nearest cell towards the road that one did.
void FillUnseen(Strip& strip, Rgb asphalt) {
  for (int y = 0; y < strip.colours.height; ++y) {
    for (const int step : {1, -1}) {
      std::array last{static_cast<std::uint8_t>(255 * asphalt.r), static_cast<std::uint8_t>(255 * asphalt.g),
                      static_cast<std::uint8_t>(255 * asphalt.b)};
      for (int x = Look::kColumns / 2; x >= 0 && x < Look::kColumns; x += step) {
        if (strip.seen[y * Look::kColumns + x]) std::copy_n(strip.colours.Pixel(x, y), 3, last.begin());
        std::ranges::copy(last, strip.colours.Pixel(x, y));
      }
    }
  }
}

struct Piece {
  const Route* route;
  std::size_t first_frame;
  StripShape shape;
};

// A few, from all over the recording, so that a long one takes no more memory to drive in.
std::vector<Piece> PiecesForLooks(std::span<const Route> routes, double column_m) {
  constexpr double kMostM = 256;
  constexpr std::size_t kMost = 8;
  std::vector<Piece> all;
  std::size_t first_frame = 0;
  for (const Route& route : routes) {
    const double first_m = std::min(3 * kLeadInM, route.line.length_m() / 3);
    const int count = static_cast<int>(std::ceil((route.line.length_m() - first_m) / kMostM));
    const double length_m = (route.line.length_m() - first_m) / count;
    const int rows = static_cast<int>(length_m / Look::kRowM) / Ripmap::kRowsMultiple * Ripmap::kRowsMultiple;
    for (int i = 0; i < count; ++i)
      all.push_back({&route, first_frame, {first_m + i * length_m, Look::kRowM, rows, column_m, Look::kColumns}});
    first_frame += route.places.size();
  }
  const int longest = std::ranges::max(all, {}, [](const Piece& piece) { return piece.shape.rows; }).shape.rows;
  std::erase_if(all, [&](const Piece& piece) { return 2 * piece.shape.rows < longest; });
  std::vector<Piece> pieces;
  for (std::size_t i = 0, count = std::min(kMost, all.size()); i < count; ++i) pieces.push_back(all[i * all.size() / count]);
  return pieces;
}

}  // namespace

void WriteWorld(Recording recording, std::span<const Route> routes, const Footage& footage,
                const Calibration& calibration, const std::filesystem::path& folder, int threads) {
  WritableFile pictures(folder / kWorldPicturesName);
  std::size_t written = 0;
  const auto write = [&](const std::string& jpeg) {
    pictures.Append(jpeg);
    return Recording::Picture{std::exchange(written, written + jpeg.size()), jpeg.size()};
  };
  const Vec2 yaw = Direction(calibration.rig[kYaw]);
  for (const Route& route : routes) {
    const std::vector<Path::Stop>& stops = route.path->stops;
    AddStretches(route, recording.frames.size(), recording);
    ParallelStream(
        stops.size(), threads, [&](std::size_t i) { return footage.Jpeg(stops[i].frame); },
        [&](std::size_t i, const std::string& jpeg) {
          recording.frames.push_back({{stops[i].pose.origin, Rotate(stops[i].pose.forward, yaw)}, stops[i].driven_m, write(jpeg)});
          return true;
        });
  }

  const double column_m = recording.look_column_m();
  const double half_m = recording.layout.width_m / 2;
  const std::vector<Piece> pieces = PiecesForLooks(routes, column_m);
  ParallelStream(
      pieces.size(), threads,
      [&](std::size_t i) {
        const auto& [route, first_frame, shape] = pieces[i];
        Strip strip = StripAlong(*route, shape, footage, calibration);
        const auto aside_m = [&](int column) { return std::abs(column - Look::kColumns / 2.0) * column_m; };
        const Look look{.horizon_frame = first_frame + StopAt(*route, shape.first_m + shape.rows * shape.row_m / 2),
                        .asphalt = MiddleColour(strip, [&](int column) { return aside_m(column) < half_m - 0.3; }),
                        .field = MiddleColour(strip, [&](int column) { return aside_m(column) > half_m + Look::kVergeM / 2; })};
        FillUnseen(strip, look.asphalt);
        return std::pair(look, EncodeJpeg(strip.colours, 95));
      },
      [&](std::size_t, const std::pair<Look, std::string>& made) {
        recording.looks.emplace_back(made.first).ground = write(made.second);
        return true;
      });
  pictures.Sync();
  WriteFileAtomically(folder / kWorldIndexName, ToText(ToJson(recording)) + '\n');
}

}  // namespace skidpad::rebuilding
