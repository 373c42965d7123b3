#pragma once

#include <memory>

#include "skidpad/sim/camera.h"
#include "skidpad/sim/car.h"
#include "skidpad/sim/scene.h"

namespace skidpad {

// Another program's car and world, in place of skidpad's. It only moves and shows, and need not
// draw the scene's boards. The drive loop judges. One thread uses it at a time.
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

struct OutsideSimulator {
  std::string name;                                  // With its version, as runs store it.
  std::function<std::unique_ptr<Simulator>()> make;  // Called for each drive.
};

}  // namespace skidpad
