#include "skidpad/drivers/fitting/trials.h"

#include "skidpad/base/host.h"
#include "skidpad/drivers/reference.h"
#include "skidpad/sim/viewer.h"

namespace skidpad {

double TightestRadiusM(const Domain& domain) {
  const double speed_mps = FromKmh(domain.speed_limit_kmh);
  return std::max({40.0, std::min(domain.min_radius_m, 1000.0), speed_mps * speed_mps / 3});
}

Agreement Trials::Compare(const CameraModel& model, const Domain& domain, int frames) {
  // Networks look ahead by different distances.
  constexpr std::array kLookAheadsM{6.0, 10.0, 16.0};
  constexpr int kViewsAWorld = 4;
  const Car car = MakeCar(domain.car);
  const double speed_mps = FromKmh(domain.speed_limit_kmh);
  const double room_m = std::min(2.0, 0.3 * domain.layout.lane_width_m);
  const std::unique_ptr<Driver> driver = model.NewDriver();
  Image frame;
  std::array<double, kLookAheadsM.size()> products{}, careful_squares{};
  double squares = 0;
  for (int world = 0; world < frames / kViewsAWorld; ++world) {
    StopIfInterrupted();
    // Worlds come in mirrored pairs, so that a constant explains nothing.
    Rng shape(0, "fit probe", world / 2);
    Rng look(0, "fit world", world);
    const double hand = world % 2 == 0 ? 1 : -1;
    const CurvatureProfile profile(16, hand * shape.Uniform(0.2, 1) / TightestRadiusM(domain));
    const auto road = std::make_shared<Road>(TracePoints(profile, look.Uniform(0, 2 * kPi)));
    const Scene scene = domain.SceneOf(road, domain.MildestConditions(look.Seed()));
    const Viewer viewer(scene);
    const Task task{scene, car, speed_mps, 1};
    for (int i = 0; i < kViewsAWorld; ++i) {
      const double along_m = 5 + 7 * i;
      Pose pose = scene.road->PoseAt(
          along_m, domain.layout.lane_centre_left_m() + hand * shape.Uniform(-room_m, room_m));
      pose.forward = Rotate(pose.forward, Direction(hand * Radians(shape.Uniform(-6, 6))));
      if (i == 0 || model.card().HasMemory() || model.card().gives_path) driver->Start(task);
      viewer.Render(pose, driver->view().value(), frame);
      const double steer_rad = driver->Act({0, {pose, speed_mps}, {}, &frame}).steer_rad;
      squares += steer_rad * steer_rad;
      for (std::size_t k = 0; k < kLookAheadsM.size(); ++k) {
        const double careful_rad = PursuitSteering(scene, car, pose, along_m, kLookAheadsM[k]);
        products[k] += steer_rad * careful_rad;
        careful_squares[k] += careful_rad * careful_rad;
      }
    }
  }
  frames_ += frames;
  Agreement best;
  for (std::size_t k = 0; k < kLookAheadsM.size() && squares > 0; ++k) {
    const double score = products[k] * products[k] / (squares * careful_squares[k]);
    if (score > best.score) best = {score, careful_squares[k] / products[k]};
  }
  return best;
}

RoadTrial Trials::DriveBends(const CameraModel& model, const Domain& domain, Rng rng,
                             double first_turn) {
  const double radius_m = TightestRadiusM(domain);
  CurvatureProfile profile(2);
  for (const double turn : {first_turn, -first_turn}) {
    // Long enough that a car which holds its wheel straight is well out of any lane.
    const auto steps = static_cast<std::size_t>(std::sqrt(radius_m) * rng.Uniform(1.1, 1.45));
    profile.insert(profile.end(), steps, turn / (radius_m * rng.Uniform(1.04, 1.3)));
    profile.insert(profile.end(), rng.Index(3), 0);
  }
  profile.push_back(0);
  return DriveOn(model, domain, Road(TracePoints(profile, rng.Uniform(0, 2 * kPi))), rng);
}

RoadTrial Trials::DriveAnyRoad(const CameraModel& model, const Domain& domain, Rng rng) {
  const RoadSpace space{{200, domain.layout.width_m}, TightestRadiusM(domain)};
  return DriveOn(model, domain, RandomRoad(space, rng), rng);
}

RoadTrial Trials::DriveOn(const CameraModel& model, const Domain& domain, Road road, Rng& rng) {
  StopIfInterrupted();
  const Scene scene =
      domain.SceneOf(std::make_shared<Road>(std::move(road)), domain.DrawConditions(rng));
  DriveSettings settings = domain.Driving();
  settings.oob_tolerance = 0.5;
  const Drive drive = RunDrive(scene, settings, *model.NewDriver());
  frames_ += drive.samples.size();
  RoadTrial trial{drive.end == kFinished,
                  drive.samples.back().place.along_m / scene.road->length_m()};
  for (const DriveSample& sample : drive.samples) {
    trial.worst_offset_m = std::max(
        trial.worst_offset_m, std::abs(sample.place.left_m - domain.layout.lane_centre_left_m()));
  }
  return trial;
}

}  // namespace skidpad
