#include "skidpad/report/drive_exhibit.h"

#include "skidpad/drivers/reference.h"
#include "skidpad/report/svg.h"
#include "skidpad/sim/lane_path.h"
#include "skidpad/sim/viewer.h"

namespace skidpad {
namespace {

using Role = Exhibit::Stroke::Role;

constexpr double kReplayS = 6;
constexpr std::size_t kReplayFrames = 45;
constexpr double kPlottedS = 20;
constexpr int kMaxFrameWidth = 480;
constexpr std::size_t kMaxStrokePoints = 1000;

// At most about `limit` of the indices from `first` up to `end`, evenly spaced back from the last.
std::vector<std::size_t> Thinned(std::size_t first, std::size_t end, std::size_t limit) {
  const std::size_t step = (end - first + limit - 1) / limit;
  std::vector<std::size_t> indices;
  for (std::size_t i = first + (end - 1 - first) % step; i < end; i += step) indices.push_back(i);
  return indices;
}

std::size_t FirstWithin(const Drive& drive, double seconds_before_end) {
  const auto first = std::ranges::lower_bound(
      drive.samples, drive.samples.back().time_s - seconds_before_end, {}, &DriveSample::time_s);
  return static_cast<std::size_t>(first - drive.samples.begin());
}

std::vector<Exhibit::Plot> Plots(const Scene& scene, const Car& car, const Drive& drive,
                                 const std::string& label) {
  const double room_m = scene.layout.lane_width_m / 2 - car.body.left_m;
  Exhibit::Plot steering{"Steering (° at the wheels, left positive)",
                         {{label}, {"a careful driver in its place"}}};
  Exhibit::Plot position{
      "Lane position (m left of the middle)", {{label}}, Interval{-room_m, room_m}};
  for (const std::size_t i : Thinned(FirstWithin(drive, kPlottedS), drive.samples.size(), 300)) {
    const DriveSample& sample = drive.samples[i];
    const double careful_rad = PursuitSteering(scene, car, sample.state.pose, sample.place.along_m,
                                               4 + 0.35 * sample.state.speed_mps);
    steering.lines[0].points.push_back({sample.time_s, Degrees(sample.controls.steer_rad)});
    steering.lines[1].points.push_back({sample.time_s, Degrees(careful_rad)});
    position.lines[0].points.push_back(
        {sample.time_s, sample.place.left_m - scene.layout.lane_centre_left_m()});
  }
  return {steering, position};
}

// The driver's own view, scaled down if it is large.
View ViewToShow(const Driver& driver) {
  const Camera usual;
  View view = driver.view().value_or(View{usual, usual.Whole()});
  const int from = std::max(view.camera.width, kMaxFrameWidth);
  for (int* pixels : {&view.camera.width, &view.camera.height, &view.window.left, &view.window.top,
                      &view.window.right, &view.window.bottom}) {
    *pixels = (*pixels * kMaxFrameWidth + from - 1) / from;
  }
  return view;
}

// Shows a model the frames of its drive again, for what it made of them.
class SecondLook {
 public:
  SecondLook(const CameraModel& model, const Task& task, const FrameSource& frames)
      : task_(task),
        has_memory_(model.card().HasMemory()),
        driver_(model.NewDriver()),
        frame_at_(frames(model.card().camera)) {
    driver_->Start(task_);
  }

  // At the last of `samples`, which only grow from call to call.
  void Draw(std::span<const DriveSample> samples, Image& shown) {
    for (const DriveSample& sample : samples.subspan(has_memory_ ? seen_ : samples.size() - 1)) {
      const Image frame = frame_at_(sample.state.pose);
      driver_->Act({sample.time_s, sample.state, sample.place, &frame});
    }
    seen_ = samples.size();
    driver_->DrawDecoded(shown);
  }

 private:
  Task task_;
  bool has_memory_;
  std::unique_ptr<NetworkDriver> driver_;
  std::function<Image(const Pose&)> frame_at_;
  std::size_t seen_ = 0;
};

}  // namespace

FrameSource RenderedFrames(const Scene& scene) {
  return [viewer = Viewer(scene)](const Camera& camera) {
    return [viewer, camera](const Pose& car) { return viewer.Render(car, camera); };
  };
}

std::vector<Exhibit::Stroke> RoadStrokes(const Scene& scene) {
  const auto beside = [&](double left_m) {
    std::vector<Vec2> points;
    for (const std::size_t i : Thinned(0, scene.road->nodes().size(), kMaxStrokePoints))
      points.push_back(scene.road->Beside(i, left_m));
    return points;
  };
  std::vector<Exhibit::Stroke> strokes{
      {Role::kRoad, scene.layout.width_m, beside(0)},
      {Role::kLane, scene.layout.lane_width_m, beside(scene.layout.lane_centre_left_m())}};
  if (scene.layout.markings < Markings::kEdgesOnly)
    strokes.push_back({Role::kMarking, 0.2, beside(0)});
  return strokes;
}

std::vector<Vec2> OutlineOf(const Footprint& body) {
  return {{-body.rear_m, -body.right_m},
          {body.front_m - 0.5, -body.right_m},
          {body.front_m, 0},
          {body.front_m - 0.5, body.left_m},
          {-body.rear_m, body.left_m}};
}

Exhibit::Stroke BoardStroke(const Board& board) {
  return {
      Role::kObstacle,
      0.8,
      {board.pose.ToWorld({0, -board.width_m / 2}), board.pose.ToWorld({0, board.width_m / 2})}};
}

std::vector<Vec2> PathOf(const Drive& drive) {
  std::vector<Vec2> path;
  for (const std::size_t i : Thinned(0, drive.samples.size(), kMaxStrokePoints))
    path.push_back(drive.samples[i].state.pose.origin);
  return path;
}

void AddMoments(std::span<const DriveSample> samples, const std::vector<std::size_t>& shown,
                const Scene& scene, const Car& car, const Subject& subject,
                const FrameSource& frames, Exhibit& exhibit) {
  const View view = ViewToShow(*subject.new_driver());
  exhibit.frame = view.camera.Whole();
  exhibit.read = view.window;
  const auto frame_at = frames(view.camera);
  exhibit.decoded = subject.model && subject.model->card().gives_path;
  std::optional<SecondLook> look;
  if (exhibit.decoded) look.emplace(*subject.model, Task{scene, car, 0, 0}, frames);
  for (const std::size_t i : shown) {
    const DriveSample& sample = samples[i];
    Image frame = frame_at(sample.state.pose);
    if (look) look->Draw(samples.first(i + 1), frame);
    exhibit.moments.push_back(
        {sample.time_s, sample.state.pose,
         fmt::format("{:.1f} s, {:.0f} km/h, {:.0f}% of the car outside its lane", sample.time_s,
                     ToKmh(sample.state.speed_mps), 100 * sample.oob_share),
         EncodeJpeg(frame, 82)});
  }
}

void AddDrive(const Scene& scene, const Car& car, const Drive& drive, const Subject& subject,
              const FrameSource& frames, Exhibit& exhibit) {
  exhibit.strokes.push_back({Role::kTrajectory, 0.3, PathOf(drive)});
  exhibit.body = OutlineOf(car.body);
  exhibit.plots = Plots(scene, car, drive, subject.Label());
  AddMoments(drive.samples,
             Thinned(FirstWithin(drive, kReplayS), drive.samples.size(), kReplayFrames), scene, car,
             subject, frames, exhibit);
}

std::string BothPathsSvg(const Scene& scene, const Car& car, const Outcome& before,
                         const Outcome& after) {
  constexpr std::size_t kFramedPoints = 60;
  const std::vector<Vec2> earlier = LanePathIn(before.measures).PointsOn(*scene.road);
  const std::vector<Vec2> later = LanePathIn(after.measures).PointsOn(*scene.road);
  const std::vector<Vec2>& failing = after.verdict == Verdict::kFail ? later : earlier;
  if (failing.size() < 2) return "";
  Exhibit exhibit{.strokes = RoadStrokes(scene), .body = OutlineOf(car.body)};
  exhibit.strokes.push_back({Role::kCleanPath, 0.3, earlier});
  exhibit.strokes.push_back({Role::kTrajectory, 0.3, later});
  for (const Board& board : scene.boards) exhibit.strokes.push_back(BoardStroke(board));
  for (std::size_t i = std::max(failing.size(), kFramedPoints + 1) - kFramedPoints;
       i < failing.size(); ++i) {
    exhibit.moments.push_back(
        {.pose = {failing[i], Direction(Angle(failing[i] - failing[i - 1]))}});
  }
  return TopViewSvg(exhibit, /*close_up=*/true);
}

}  // namespace skidpad
