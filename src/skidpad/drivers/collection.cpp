#include "skidpad/drivers/collection.h"

#include <fmt/chrono.h>

#include <algorithm>

#include "skidpad/base/files.h"
#include "skidpad/base/parallel.h"
#include "skidpad/drivers/driving_log.h"
#include "skidpad/drivers/lessons.h"
#include "skidpad/drivers/reference.h"
#include "skidpad/sim/viewer.h"

namespace skidpad {
namespace {

// At this offset, the usual correction of 0.2 for a side camera is about right.
constexpr double kSideCameraM = 0.7;

class WanderingDriver final : public Driver {
 public:
  WanderingDriver(double rate_hz, Rng& rng)
      : rate_hz_(rate_hz),
        sway_rad_(Radians(rng.Uniform(2, 16))),
        slow_radps_(rng.Uniform(0.2, 0.7)),
        fast_radps_(rng.Sign() * rng.Uniform(1, 2.5)) {}

  [[nodiscard]] double rate_hz() const override { return rate_hz_; }
  void Start(const Task& task) override { reference_->Start(task); }
  Controls Act(const Observation& observation) override {
    Controls controls = reference_->Act(observation);
    controls.steer_rad +=
        sway_rad_ *
        (std::sin(slow_radps_ * observation.time_s) + std::sin(fast_radps_ * observation.time_s)) /
        (1 + std::pow(observation.state.speed_mps / 12, 2));
    return controls;
  }

 private:
  std::unique_ptr<Driver> reference_ = MakeReferenceDriver(/*slows_for_bends=*/false);
  double rate_hz_;
  double sway_rad_;
  double slow_radps_;
  double fast_radps_;
};

// The recorder's names hold the time, and some tools sort by them.
std::string FrameName(std::string_view camera, double time_s) {
  constexpr std::chrono::sys_days kStart = std::chrono::year(2000) / 1 / 1;
  const auto milliseconds = std::llround(1000 * time_s);
  return fmt::format("IMG/{}_{:%Y_%m_%d_%H_%M_%S}_{:03}.jpg", camera,
                     kStart + std::chrono::seconds(milliseconds / 1000), milliseconds % 1000);
}

}  // namespace

std::size_t CollectFrames(const Domain& domain, const CollectionOptions& options) {
  CheckFolderIsNew(options.out);
  const Car car = MakeCar(domain.car);
  const double look_ahead_m = TeachersLookAheadM(options.view, domain);
  DriveSettings settings = domain.Driving();
  settings.oob_tolerance = 0.95;

  WritableFile log(options.out / kDrivingLogName);
  std::size_t written = 0;
  std::size_t drives = 0;
  for (; written < options.frames; ++drives) {
    Rng rng(options.seed, "collect", drives);
    const Scene scene = LessonScene(domain, rng);
    const Viewer viewer(scene);
    WanderingDriver driver(options.rate_hz, rng);
    const Drive drive = RunDrive(scene, settings, driver);
    const std::size_t count = std::min((drive.samples.size() + options.every - 1) / options.every,
                                       options.frames - written);
    std::string rows;
    for (const std::string& row : ParallelMap(count, options.threads, [&](std::size_t i) {
           const DriveSample& sample = drive.samples[i * options.every];
           const Pose& pose = sample.state.pose;
           const double time_s =
               static_cast<double>((written + i) * options.every) / options.rate_hz;
           const auto shoot = [&](std::string_view camera, double left_m) {
             if (left_m != 0 && !options.side_cameras) return std::string();
             const Image frame =
                 viewer.Render({pose.ToWorld({0, left_m}), pose.forward}, options.view.camera);
             std::string name = FrameName(camera, time_s);
             WriteFileAtomically(options.out / name, EncodeJpeg(frame, 92), Durability::kKillOnly);
             return name;
           };
           const double steer_rad =
               PursuitSteering(scene, car, pose, sample.place.along_m, look_ahead_m);
           return fmt::format("{},{},{},{:.5f},{:.3f},{:.3f},{:.3f}\n", shoot("center", 0),
                              shoot("left", kSideCameraM), shoot("right", -kSideCameraM),
                              std::clamp(steer_rad / kLoggedSteerRad, -1.0, 1.0),
                              std::clamp(sample.controls.pedal, 0.0, 1.0) + 0.0,
                              std::clamp(-sample.controls.pedal, 0.0, 1.0) + 0.0,
                              sample.state.speed_mps / kLoggedSpeedMps);
         })) {
      rows += row;
    }
    log.Append(rows);  // After each drive, so that an interrupted collection can be used.
    written += count;
    if (options.on_progress)
      options.on_progress(static_cast<double>(written) / static_cast<double>(options.frames));
  }
  log.Sync();
  return drives;
}

}  // namespace skidpad
