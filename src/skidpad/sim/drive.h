#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

#include "skidpad/road/features.h"
#include "skidpad/sim/driver.h"
#include "skidpad/sim/simulator.h"

namespace skidpad {

struct DriveSettings {
  CarKind car = CarKind::kSaloon;
  double speed_limit_mps = FromKmh(30);
  double risk = 0.7;
  double oob_tolerance = 0.5;  // The drive fails once more than this share of the car is outside.
  // At 1, the seed moves the start by up to 0.15 m and 1 degree, and lowers the speed by up to 3%.
  double jitter = 0;
};

enum class DriveEnd { kFinished, kLeftLane, kStalled, kTimedOut };
inline constexpr std::array<std::string_view, 4> kDriveEndNames{"finished", "left-lane", "stalled",
                                                                "timed-out"};

struct DriveSample {
  double time_s = 0;
  CarState state;
  RoadPlace place;
  double oob_share = 0;
  double margin_m = 0;  // How far the body is inside the lane's edge; negative outside.
  Controls controls;    // The driver's answer to this sample. The last one repeats the one before.
};

struct Drive {
  DriveEnd end = DriveEnd::kFinished;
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

// Moves, turns and slows a start, as DriveSettings::jitter describes.
CarState Jittered(CarState state, double amount, std::uint64_t seed);

// Fills in the sample's place, share and margin from its state. Its old place is where to look.
void MeasureInLane(const Road& road, const Lane& lane, const Footprint& body, DriveSample& sample);

// Drives the scene's road, under that road's rules, from a standstill to the verdict.
Drive RunDrive(const Scene& scene, const DriveSettings& settings, Driver& driver,
               Simulator& simulator);

// The first `count` samples, as the competition's features read them.
std::vector<FeatureSample> FeatureSamples(const Scene& scene, const Car& car, const Drive& drive,
                                          std::size_t count);

}  // namespace skidpad
