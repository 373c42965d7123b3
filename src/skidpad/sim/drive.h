#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

#include "skidpad/road/features.h"
#include "skidpad/sim/driver.h"
#include "skidpad/sim/simulator.h"
#include "skidpad/sim/viewer.h"

namespace skidpad {

struct DriveSettings {
  CarKind car = CarKind::kSaloon;
  double speed_limit_mps = FromKmh(30);
  double risk = 0.7;
  double oob_tolerance = 0.5;  // The drive fails once more than this share of the car is outside.
  // At 1, the seed moves the start by up to 0.15 m and 1 degree, and lowers the speed by up to 3%.
  double jitter = 0;
  std::optional<std::uint64_t> jitter_seed;  // By default the scene's.
  // A start at speed, and a finish. Otherwise it drives the whole road from a standstill.
  std::optional<Interval> stretch_m;
  std::vector<Vec2> waypoints;
  // If set, no oracle sees a share, and only samples that might hold the highest get theirs.
  bool only_peak_share = false;
};

// Some of the oracles' endings.
inline constexpr std::string_view kFinished = "finished";
inline constexpr std::string_view kLeftLane = "left-lane";
inline constexpr std::string_view kCrashed = "crashed";
inline constexpr std::string_view kOverran = "overran";
// On the recorded road, too far from the recorded path for its frames. Such a drive is not judged.
inline constexpr std::string_view kUntrusted = "untrusted";

struct DriveSample {
  double time_s = 0;
  CarState state;
  RoadPlace place;
  double oob_share = 0;
  double margin_m = 0;  // How far the body is inside the lane's edge; negative outside.
  Controls controls;    // The driver's answer to this sample. The last one repeats the one before.
};

using Measures = std::map<std::string_view, double>;
// Sees each sample of one drive, may note what it measures, and says whether the drive ends there.
using Oracle = std::function<bool(const DriveSample&, Measures&)>;

struct Drive {
  std::string_view end;  // Empty while it lasts.
  Measures measures;
  std::vector<DriveSample> samples;  // Never empty.

  [[nodiscard]] double MaxOobShare() const;
  // The sample with the least margin, or the last one if the drive failed.
  [[nodiscard]] std::size_t CriticalIndex() const;
  [[nodiscard]] double MinMarginM() const;
  // Equal only for drives that are the same to the last bit.
  [[nodiscard]] std::uint64_t TraceHash() const;
};

// Of the car's centre of mass.
double StartAlongM(const Road& road, const Car& car);

// The point that the road's rules call the car's position.
inline Vec2 RulePosition(const Road& road, const Car& car, const Pose& pose) {
  return pose.ToWorld({0, road.rules() == Rules::kSbft ? -car.sbft_position_right_m : 0});
}

// The one loop of every drive. Its caller looks, decides and steps, until an oracle ends it.
class DriveLoop {
 public:
  // Without an outside simulator, skidpad's own car drives in the scene's world.
  DriveLoop(Scene scene, DriveSettings settings, double rate_hz,
            const OutsideSimulator* outside = nullptr);
  DriveLoop(const DriveLoop&) = delete;
  DriveLoop& operator=(const DriveLoop&) = delete;

  [[nodiscard]] bool done() const { return !drive.end.empty(); }
  [[nodiscard]] const DriveSample& now() const { return drive.samples.back(); }
  [[nodiscard]] const Task& task() const { return task_; }
  [[nodiscard]] double dt_s() const { return dt_s_; }
  [[nodiscard]] Observation Observe(const Image* frame) const {
    return {now().time_s, now().state, now().place, frame};
  }

  // Valid until the next call.
  const Image& Frame(const View& view);
  void Step(Controls controls);
  // The two halves of a step, for a caller that moves the car. Returns what reaches the car.
  Controls Command(Controls controls);
  void MoveTo(const CarState& state);

  Drive drive;

 private:
  void JudgeNewest();
  void MeasurePeakShare();

  Scene scene_;
  DriveSettings settings_;
  double dt_s_;
  Car car_;  // As its driver knows it.
  Car actual_car_;
  Task task_;
  Lane lane_;
  std::unique_ptr<Simulator> outside_;
  std::vector<Relay> relays_;
  std::vector<std::pair<std::string_view, Oracle>> oracles_;
  std::optional<Viewer> viewer_;  // Made on demand, so that a driver without a camera pays nothing.
  Image frame_;
};

// Lets the driver step the loop to its end. `onlooker` gets it at every sample, the last included.
Drive RunDrive(const Scene& scene, const DriveSettings& settings, Driver& driver,
               const OutsideSimulator* outside = nullptr,
               const std::function<void(DriveLoop&)>& onlooker = {});

// The first `count` samples, as the competition's features read them.
std::vector<FeatureSample> FeatureSamples(const Scene& scene, const Car& car, const Drive& drive,
                                          std::size_t count);

}  // namespace skidpad
