#include "skidpad/methods/rebuilding/assembly.h"

#include <nlohmann/json.hpp>

#include "skidpad/base/files.h"
#include "skidpad/base/parallel.h"
#include "skidpad/methods/rebuilding/look_ground.h"

namespace skidpad::rebuilding {
namespace {

using Look = Recording::Look;

std::size_t StopAt(const Route& route, double along_m) {
  const auto found = std::ranges::find_if(
      route.places, [&](const RoadPlace& place) { return place.along_m >= along_m; });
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
    recording.stretches.push_back(
        {PointsAlong(route.line, from_m, to_m), PointsAlong(route.line, to_m + 4, to_m + 100),
         first_frame + StopAt(route, from_m - 40), first_frame + StopAt(route, to_m + 5) + 1});
  }
}

// Where the road is wider it counts as unseen, because a new road there would show false edges.
Strip UsualGround(const Route& route, const StripShape& shape, const Footage& footage,
                  const Calibration& calibration) {
  constexpr double kReachM = 6;
  Strip strip = StripAlong(route, shape, footage, calibration);
  for (std::size_t i = 0; i < route.places.size(); ++i) {
    if (!route.path->stops[i].road_is_wider) continue;
    const auto cell = [&](double from_m) {
      const double row = (route.places[i].along_m + from_m - shape.first_m) / shape.row_m;
      return strip.distances.begin() +
             std::lround(std::clamp(row, 0.0, 1.0 * shape.rows)) * shape.columns;
    };
    std::fill(cell(-kReachM), cell(kReachM), 0);
  }
  return strip;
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
    const int rows =
        static_cast<int>(length_m / Look::kRowM) / Ripmap::kRowsMultiple * Ripmap::kRowsMultiple;
    for (int i = 0; i < count; ++i)
      all.push_back({&route,
                     first_frame,
                     {first_m + i * length_m, Look::kRowM, rows, column_m, Look::kColumns}});
    first_frame += route.places.size();
  }
  const auto is_mostly_wider = [](const Piece& piece) {
    const auto stops =
        std::span(piece.route->path->stops)
            .first(StopAt(*piece.route, piece.shape.first_m + piece.shape.rows * Look::kRowM))
            .subspan(StopAt(*piece.route, piece.shape.first_m));
    return 2 * std::ranges::count_if(stops, &Path::Stop::road_is_wider) > std::ssize(stops);
  };
  if (!std::ranges::all_of(all, is_mostly_wider)) std::erase_if(all, is_mostly_wider);
  const int longest =
      std::ranges::max(all, {}, [](const Piece& piece) { return piece.shape.rows; }).shape.rows;
  std::erase_if(all, [&](const Piece& piece) { return 2 * piece.shape.rows < longest; });
  std::vector<Piece> pieces;
  for (std::size_t i = 0, count = std::min(kMost, all.size()); i < count; ++i)
    pieces.push_back(all[i * all.size() / count]);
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
          recording.frames.push_back({{stops[i].pose.origin, Rotate(stops[i].pose.forward, yaw)},
                                      stops[i].driven_m,
                                      write(jpeg),
                                      stops[i].road_is_wider});
          return true;
        });
  }

  const double column_m = recording.look_column_m();
  const std::vector<Piece> pieces = PiecesForLooks(routes, column_m);
  ParallelStream(
      pieces.size(), threads,
      [&](std::size_t i) {
        const auto& [route, first_frame, shape] = pieces[i];
        const auto [ground, asphalt, field] =
            GroundOfLook(UsualGround(*route, shape, footage, calibration),
                         recording.layout.width_m / 2 / column_m, 1 / column_m);
        const std::size_t middle =
            first_frame + StopAt(*route, shape.first_m + shape.rows * shape.row_m / 2);
        return std::pair(Look{{}, middle, asphalt, field}, EncodeJpeg(ground, 95));
      },
      [&](std::size_t, const std::pair<Look, std::string>& made) {
        recording.looks.emplace_back(made.first).ground = write(made.second);
        return true;
      });
  pictures.Sync();
  WriteFileAtomically(folder / kWorldIndexName, ToText(ToJson(recording)) + '\n');
}

}  // namespace skidpad::rebuilding
