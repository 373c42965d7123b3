#pragma once

#include <optional>

#include "skidpad/sim/camera.h"
#include "skidpad/sim/car.h"
#include "skidpad/sim/scene.h"

namespace skidpad {

inline constexpr double kDefaultRateHz = 15;

// What a driver is asked to do. It outlives the drive.
struct Task {
  const Scene& scene;
  const Car& car;
  double speed_limit_mps;
  double risk;  // The share of the tyres' grip that a driver who plans its speed may count on.
};

struct Observation {
  double time_s = 0;
  CarState state;
  RoadPlace place;               // Of the car's centre of mass.
  const Image* frame = nullptr;  // For a driver that has a view.
};

// One thread uses a driver at a time.
class Driver {
 public:
  virtual ~Driver() = default;

  [[nodiscard]] virtual std::optional<View> view() const { return std::nullopt; }
  [[nodiscard]] virtual double rate_hz() const { return kDefaultRateHz; }

  // Called before each drive. Nothing may be remembered from an earlier one.
  virtual void Start(const Task& task) = 0;
  virtual Controls Act(const Observation& observation) = 0;
};

}  // namespace skidpad
