#include "skidpad/methods/assessment/stopping/stop_exhibit.h"

#include "skidpad/report/drive_exhibit.h"

namespace skidpad::assessment {
namespace {

void DrawBox(const Area& box, Image& frame) {
  const Area whole{{}, {1.0 * frame.width, 1.0 * frame.height}};
  const Area outer = Area::Around(box.centre(), box.half() + Vec2{2, 2}).Within(whole);
  if (outer.size() == 0) return;
  for (int y = static_cast<int>(outer.low.y); y < outer.high.y; ++y) {
    for (int x = static_cast<int>(outer.low.x); x < outer.high.x; ++x) {
      if (Interval{box.low.x, box.high.x}.Contains(x + 0.5) &&
          Interval{box.low.y, box.high.y}.Contains(y + 0.5))
        continue;
      std::ranges::copy(std::array<std::uint8_t, 3>{0, 255, 255}, frame.Pixel(x, y));
    }
  }
}

}  // namespace

Exhibit ExhibitOf(const Junction& junction, const Approach& approach, const ClassifierCard& card) {
  using Role = Exhibit::Stroke::Role;
  constexpr std::size_t kFrames = 24;
  constexpr double kShownM = 35;
  const Scene& scene = junction.scene;
  const Car car = MakeCar(junction.settings.car);
  Exhibit exhibit{.strokes = RoadStrokes(scene),
                  .body = OutlineOf(car.body),
                  .frame = card.camera.Whole(),
                  .read = card.camera.Whole()};
  const auto across = [&](double share) {
    return scene.road
        ->PoseAt(junction.line_m,
                 scene.layout.lane_centre_left_m() + share * scene.layout.lane_width_m)
        .origin;
  };
  if (scene.stop_line_m)
    exhibit.strokes.push_back({Role::kObstacle, 0.5, {across(-0.5), across(0.5)}});
  for (const Signpost& sign : scene.signs)
    exhibit.strokes.push_back(BoardStroke({sign.pose, junction.sign_side_m}));
  for (const Board& board : scene.boards) exhibit.strokes.push_back(BoardStroke(board));
  exhibit.strokes.push_back({Role::kTrajectory, 0.3, PathOf(approach.drive)});

  const std::vector<DriveSample>& samples = approach.drive.samples;
  const auto gap_m = [&](std::size_t i) {
    return junction.line_m - samples[i].place.along_m - car.body.front_m;
  };
  const auto score = [&](std::size_t i) {
    return approach.sights[i].signs.empty() ? 0.0 : approach.sights[i].signs[0].score;
  };
  exhibit.plots = {{"Speed (km/h)", {{"the car"}}},
                   {"The score of a stop sign, or 0 under the threshold", {{"the detector"}}}};
  for (std::size_t i = 0; i < approach.sights.size(); ++i) {
    exhibit.plots[0].lines[0].points.push_back(
        {samples[i].time_s, ToKmh(samples[i].state.speed_mps)});
    exhibit.plots[1].lines[0].points.push_back({samples[i].time_s, score(i)});
  }

  // From a little before it must find anything, until the sign is long out of view.
  const double from_m = std::max(kShownM, std::max(approach.measures.first_seen_m.value_or(0),
                                                   approach.measures.confirmed_m.value_or(0)) +
                                              3);
  std::size_t first = 0;
  while (first + 1 < approach.sights.size() && gap_m(first) > from_m) ++first;
  const std::size_t step = (approach.sights.size() - first + kFrames - 1) / kFrames;
  // It opens where the car starts to brake, or else where it should have.
  std::size_t opening = first;
  while (opening + 1 < approach.sights.size() &&
         gap_m(opening) > approach.measures.confirmed_m.value_or(approach.measures.needed_m))
    ++opening;
  const Viewer viewer(scene);
  for (std::size_t i = first; i < approach.sights.size(); ++i) {
    if ((i - first) % step != 0 && i != opening && (score(i) == 0 || score(i - 1) > 0)) continue;
    exhibit.moments_after_opening += i > opening ? 1 : 0;
    Image frame = viewer.Render(samples[i].state.pose, card.camera);
    for (const Detection& sign : approach.sights[i].signs) DrawBox(sign.box, frame);
    exhibit.moments.push_back(
        {samples[i].time_s, samples[i].state.pose,
         fmt::format("{:.0f} m to go, {:.0f} km/h, {}{}", gap_m(i),
                     ToKmh(samples[i].state.speed_mps),
                     score(i) > 0 ? fmt::format("a stop sign at {:.2f} in the cyan box", score(i))
                                  : "no stop sign found",
                     approach.sights[i].brakes ? ", braking" : ""),
         EncodeJpeg(frame, 80)});
  }
  return exhibit;
}

}  // namespace skidpad::assessment
