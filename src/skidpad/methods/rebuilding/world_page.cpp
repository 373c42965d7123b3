#include "skidpad/methods/rebuilding/world_page.h"

#include <nlohmann/json.hpp>

#include "skidpad/base/escape.h"
#include "skidpad/base/text.h"
#include "skidpad/report/page.h"
#include "skidpad/road/polyline.h"
#include "skidpad/road/profile.h"
#include "skidpad/sim/projection.h"
#include "skidpad/sim/recorded/landscapes.h"
#include "skidpad/sim/viewer.h"

namespace skidpad::rebuilding {
namespace {

constexpr int kQuality = 88;

std::string MapSvg(const Route& route, double road_width_m) {
  const Box box = BoundsOf(route.line.nodes());
  const double size_m =
      1.15 * std::max(box.high.x - box.low.x, box.high.y - box.low.y) + 2 * road_width_m;
  const Vec2 middle = Lerp(box.low, box.high, 0.5);
  const double scale = 400 / size_m;
  const double height = std::max(120.0, (box.high.y - box.low.y + 2 * road_width_m) * scale + 50);
  const auto place = [&](Vec2 point) {
    return Vec2{200 + (point.x - middle.x) * scale, height / 2 - (point.y - middle.y) * scale};
  };
  const auto line = [&](std::size_t count, const auto& point_at, std::string_view colour,
                        double width) {
    std::string points;
    for (std::size_t i = 0; i < count; i += 1 + count / 1500)
      points += fmt::format("{:.1f},{:.1f} ", place(point_at(i)).x, place(point_at(i)).y);
    return fmt::format(
        R"(<polyline points="{}" fill="none" stroke="{}" stroke-width="{:.1f}" stroke-linejoin="round"/>)",
        points, colour, width);
  };
  const auto& stops = route.path->stops;
  const double bar_m = std::pow(10, std::floor(std::log10(size_m / 2)));
  return fmt::format(
      R"(<svg viewBox="0 0 400 {0:.0f}" role="img" aria-label="The road from above" style="max-width:560px">{1}{2})"
      R"(<circle cx="{3:.1f}" cy="{4:.1f}" r="4" fill="#1565c0"/><path d="M10 {5:.0f}h{6:.1f}" stroke="#777" stroke-width="2"/>)"
      R"(<text x="10" y="{7:.0f}" font-size="11" fill="#777">{8:g} m</text></svg>)",
      height,
      line(
          route.line.nodes().size(), [&](std::size_t i) { return route.line.nodes()[i]; }, "#aaa",
          std::max(2.0, road_width_m * scale)),
      line(
          stops.size(), [&](std::size_t i) { return stops[i].pose.origin; }, "#1565c0", 0.8),
      place(stops[0].pose.origin).x, place(stops[0].pose.origin).y, height - 5, bar_m * scale,
      height - 10, bar_m);
}

Page::Table CameraTable(const RebuiltWorld& world) {
  Page::Table table{.title = "The camera, as a card's [camera] would give it",
                    .header = {"Key", "Value"}};
  const Json camera = ToJson(world)["camera"];
  for (const auto& [key, value] : camera.items())
    table.rows.push_back({key, ToText(value) + (world.assumed.contains(key) ? " (assumed)" : "")});
  return table;
}

void MarkLane(const Recording& recording, const Recording::Stretch& stretch, const Pose& eye,
              Image& frame) {
  Camera camera = recording.camera;
  camera.yaw_rad = 0;
  const Road road(stretch.points);
  const double from_m = road.Locate(eye.origin, road.segment_count() / 2).along_m;
  for (int step = 0; step < 500; ++step) {
    for (const double side : {-0.5, 0.5}) {
      const double left_m =
          recording.layout.lane_centre_left_m() + side * recording.layout.lane_width_m;
      const std::optional<Vec2> pixel =
          PixelOfGround(camera, eye.ToLocal(road.PoseAt(from_m + 0.05 * step, left_m).origin));
      if (!pixel || pixel->x < 0 || pixel->y < 0 || pixel->x >= frame.width - 1 ||
          pixel->y >= frame.height)
        continue;
      std::ranges::copy(std::array<std::uint8_t, 6>{255, 0, 255, 255, 0, 255},
                        frame.Pixel(static_cast<int>(pixel->x), static_cast<int>(pixel->y)));
    }
  }
}

Page::Section::Panel Comparison(const std::shared_ptr<const StoredRecording>& recording,
                                std::size_t index, bool to_left) {
  constexpr double kBackM = 3;
  const Recording::Stretch& stretch = recording->stretches[index];
  const std::size_t middle =
      recording->FrameBehind(stretch, stretch.points[stretch.points.size() / 2]);
  const Pose eye = recording->frames[middle].eye;
  Image real = recording->ReadFrame(middle);
  Camera camera = recording->camera;
  camera.yaw_rad = 0;
  Scene scene;
  scene.road = std::make_shared<Road>(stretch.points);
  const auto shot = [&](std::size_t last_frame, double left_m) {
    const Viewer viewer(
        scene,
        WarpedFrames(recording, {.first_frame = stretch.first_frame, .end_frame = last_frame + 1},
                     scene));
    return EncodeJpeg(viewer.Render({eye.ToWorld({0, left_m}), eye.forward}, camera), kQuality);
  };
  Page::Section::Panel panel{
      fmt::format("Stretch {}", index + 1), "", {{"Real", EncodeJpeg(real, kQuality)}}};
  panel.pictures.push_back({"Rebuilt from 3 m before",
                            shot(recording->FrameBehind(stretch, eye.ToWorld({-kBackM, 0})), 0)});
  const double aside_m = std::min(recording->trusted_m, recording->layout.lane_width_m / 2);
  panel.pictures.push_back(
      {fmt::format("Rebuilt {:.1f} m to the {}", aside_m, to_left ? "left" : "right"),
       shot(middle, to_left ? aside_m : -aside_m)});
  MarkLane(*recording, stretch, eye, real);
  panel.pictures.push_back({"The lane that is judged", EncodeJpeg(real, kQuality)});
  return panel;
}

Page::Section::Panel NewRoads(const std::shared_ptr<const StoredRecording>& recording,
                              std::uint64_t first_seed) {
  Page::Section::Panel panel;
  for (std::uint64_t seed = first_seed; seed < first_seed + 4; ++seed) {
    Rng rng(seed, "page");
    Scene scene;
    scene.road = std::make_shared<Road>(
        RandomRoad({{200, recording->layout.width_m}, recording->min_radius_m}, rng));
    scene.layout = recording->layout;
    scene.conditions.seed = seed;
    const Viewer viewer(scene, LaidLook(recording, scene));
    const Pose car = scene.road->PoseAt(20, scene.layout.lane_centre_left_m());
    panel.pictures.push_back({"", EncodeJpeg(viewer.Render(car, recording->camera), kQuality)});
  }
  return panel;
}

}  // namespace

std::string WorldPage(const RebuiltWorld& world, const std::filesystem::path& source,
                      std::span<const Route> routes,
                      const std::shared_ptr<const StoredRecording>& recording) {
  constexpr std::size_t kMostShown = 6;
  Page page{
      .subject = world.folder.filename().string(),
      .verdict = fmt::format("A world of {:.0f} m of road, rebuilt from {}.", world.length_m,
                             source.filename().string()),
      .notes = world.notes,
      .figures = {{fmt::format("{:.1f} m", world.layout.width_m), "the road's width"},
                  {fmt::format("{:.1f} m", world.layout.lane_width_m), "the lane's width"},
                  {std::to_string(world.stretches), "stretches to drive"},
                  {fmt::format("{:.1f} m", world.trusted_m),
                   "trusted to each side of the recorded path"}},
      .detail_tables = {CameraTable(world)},
      .settings = {{"Recording", source.filename().string()},
                   {"Fingerprint", recording->sha256.substr(0, 16)},
                   {"New roads", fmt::format("radius of {:.0f} m or more", world.min_radius_m)},
                   {"Markings", std::string(NameOf(world.layout.markings, kMarkingsNames))}}};
  if (!world.splits.empty()) {
    Page::Table& table = page.detail_tables.emplace_back(
        Page::Table{.title = "Where the recording is split", .header = {"What happens"}});
    for (const std::string& split : world.splits) table.rows.push_back({split});
  }
  Page::Section map{"The map", "The road is grey. The camera's path is blue, from the dot on."};
  for (std::size_t i = 0; i < std::min(routes.size(), kMostShown); ++i) {
    const Path& path = *routes[i].path;
    map.panels.push_back(
        {fmt::format("Part {} of {}: {:.0f} m{}", i + 1, routes.size(), path.stops.back().driven_m,
                     path.lap_m ? fmt::format(", on a lap of {:.0f} m", *path.lap_m) : ""),
         MapSvg(routes[i], world.layout.width_m)});
  }
  Page::Section frames{"Real and rebuilt frames",
                       "Lines should lie where they do in the real frame, and the marked lane on "
                       "the real one. Whatever "
                       "stands on the ground smears or lags."};
  for (std::size_t i = 0, count = std::min(world.stretches, kMostShown); i < count; ++i)
    frames.panels.push_back(Comparison(recording, i * world.stretches / count, i % 2 == 0));
  page.sections = {map,
                   frames,
                   {.title = "New roads in its look",
                    .panels = {NewRoads(recording, 1), NewRoads(recording, 5)}}};
  return RenderPage(page);
}

}  // namespace skidpad::rebuilding
