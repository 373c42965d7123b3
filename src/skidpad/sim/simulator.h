#pragma once

#include <memory>

#include "skidpad/sim/camera.h"
#include "skidpad/sim/car.h"
#include "skidpad/sim/scene.h"

namespace skidpad {

// A world with one car in it. The drive loop owns the rules and the verdict, so a simulator only
// moves and shows. One thread uses it at a time.
class Simulator {
 public:
  virtual ~Simulator() = default;

  virtual void Reset(const Scene& scene, const Car& car, const CarState& start) = 0;
  // Holds `controls` for `dt_s`.
  virtual void Step(const Controls& controls, double dt_s) = 0;
  [[nodiscard]] virtual CarState State() const = 0;
  // What the camera sees now, at its full size. Valid until the next call of any method.
  virtual const Image& Frame(const View& view) = 0;
};

// A simulator lost its connection, hung or crashed. The drive's verdict is ERROR, never FAIL.
class SimulatorError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

std::unique_ptr<Simulator> MakeBuiltinSimulator();

}  // namespace skidpad
