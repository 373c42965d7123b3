#pragma once

#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>

#include "skidpad/base/rng.h"
#include "skidpad/sim/camera.h"
#include "skidpad/sim/car.h"

namespace skidpad {

struct Scene;
class Shot;

// Stands between the driver and the car, for one drive. It is called once a step.
using Relay = std::function<Controls(Controls asked, double dt_s)>;
// Changes each frame of one scene, by what the shot holds alone. Threads share it.
using Painter = std::function<void(Shot&)>;

// Something about the day, the road or the car that a drive can have more or less of. Flags, cards,
// search, shrinking, causes, titles and the manual's table all come from this.
struct Condition {
  std::string_view name;
  std::string_view unit;
  std::string_view meaning;  // For the help and the manual.
  std::string_view words;    // Completes "It leaves its lane ...".
  Interval range;
  double harmless = 0;
  Interval usual{harmless, harmless};  // Unless a domain says otherwise.
  // A hazard's range on ordinary days. docs/reference/hazards.md gives the reason for each.
  Interval everyday{harmless, harmless};
  // Distances from the harmless level.
  double noticeable = 0;             // Anything less is never a cause.
  double strong = noticeable;        // From here on it is part of a failure's key, and of a slice.
  std::string_view when_not_strong;  // The name of the other slice, if that is worth comparing.

  // What it does. None of these is called for the harmless level.
  bool is_weather = false;  // Worlds and simulators show it themselves, and every case stores it.
  void (*alter)(double level, Car& car) = nullptr;
  Relay (*relay)(double level, Rng rng) = nullptr;
  void (*mount)(double level, Camera& camera) = nullptr;
  // Adds the pixels that its painter reads to the window, even beyond the frame.
  void (*widen)(double level, View& view) = nullptr;
  Painter (*painter)(double level, const Scene& scene, Rng rng) = nullptr;

  [[nodiscard]] bool Affects(bool a_driver_that_sees) const {
    return a_driver_that_sees || alter != nullptr || relay != nullptr;
  }
  [[nodiscard]] bool IsHazard() const { return everyday.low < everyday.high; }
  [[nodiscard]] double Size(double level) const { return std::abs(level - harmless); }
  // Such as "0.35" or "12 mm/h".
  [[nodiscard]] std::string Amount(double level) const;
};

std::span<const Condition> AllConditions();
// Throws an InputError that lists the right names.
const Condition& ConditionNamed(std::string_view name);

// The state of the world in one drive.
struct Conditions {
  std::uint64_t seed = 0;  // Picks scenery, colours and the sun, and the drive's jitter.
  std::map<std::string_view, double> levels;  // By name. Any other is harmless.
  bool bare = false;                          // Without trees, barriers and houses.

  double operator[](const Condition& condition) const {
    const auto level = levels.find(condition.name);
    return level == levels.end() ? condition.harmless : level->second;
  }
  double operator[](std::string_view name) const { return (*this)[ConditionNamed(name)]; }
  // Those that are not harmless, in the list's order.
  [[nodiscard]] std::vector<std::pair<const Condition*, double>> Active() const;
  // Of the strong hazards that can affect such a driver, the furthest into its everyday range.
  [[nodiscard]] const Condition* LeadingHazard(bool sees) const;
  // Where the camera really is.
  [[nodiscard]] Camera Mounted(Camera camera) const;
};

}  // namespace skidpad
