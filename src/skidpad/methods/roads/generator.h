#pragma once

#include <functional>
#include <memory>
#include <span>

#include "skidpad/methods/roads/road_case.h"
#include "skidpad/run/budget.h"
#include "skidpad/run/method.h"

namespace skidpad {

// The run owns validation, budget and threads, so all generators compete under the same rules.
class RoadGenerator {
 public:
  virtual ~RoadGenerator() = default;

  // The next batch to drive. Draws randomness only from `rng`. Empty means finished.
  virtual std::vector<RoadTest> Propose(Rng& rng) = 0;

  // Called in proposal order, for invalid roads too. Only `elites` may be shown roads of others.
  virtual void Observe(const RoadTest& road, const RoadResult& result) = 0;
};

inline std::array<double, 4> ValuesOf(const Features& features) {
  return {features.direction_coverage, features.max_curvature, features.steering_std_deg,
          features.mean_lane_position_m};
}

// All that a generator is told beforehand.
struct GeneratorTask {
  Domain domain;
  bool has_camera = false;
  // The budget. A generator may not read a clock, so a timed one counts as the competition's 300.
  std::size_t simulations = 300;
  // For generators of the SBFT pipeline, which do read a clock, and expect a drive's samples.
  std::optional<double> seconds;
  std::function<RoadDrive(const RoadTest&)> drive_again;

  static GeneratorTask For(const Subject& subject, const Domain& domain, Budget budget);

  // The points, to a tenth of a millimetre, in a random world.
  [[nodiscard]] RoadTest Test(std::vector<Vec2> points, Rng& rng) const;
};

struct GeneratorEntry {
  std::string_view name;  // Unless it is a literal, `make` keeps its text alive.
  std::function<std::unique_ptr<RoadGenerator>(const GeneratorTask&)> make;
  // A published one keeps its own geometry: it ignores `min_radius`, and can propose invalid roads.
  bool published = false;
};

std::span<const GeneratorEntry> RoadGenerators();
// One of those, or an SBFT entrant. Throws an InputError for any other.
GeneratorEntry FindRoadGenerator(std::string_view name);

// The first result of `attempt` that has a value. An InputError ends a hopeless search.
template <class Attempt>
auto Retry(std::string_view generator, const Attempt& attempt) {
  for (int tries = 0; tries < 2000; ++tries) {
    if (auto result = attempt()) return std::move(*result);
  }
  throw InputError("'{}' cannot fit any of its roads on this map", generator);
}

// Turns a generator's roads into cases. The generator must outlive it.
class RoadSource final : public CaseSource {
 public:
  using Onlooker = std::function<void(const RoadTest&, const RoadResult&)>;

  RoadSource(RoadGenerator& generator, Domain domain, Onlooker onlooker = {})
      : generator_(generator), domain_(std::move(domain)), onlooker_(std::move(onlooker)) {}

  std::vector<Case> Propose(Rng& rng) override;
  void Observe(const Case& test, const Outcome& outcome) override;

 private:
  RoadGenerator& generator_;
  Domain domain_;
  Onlooker onlooker_;
  std::vector<RoadTest> batch_;
  std::size_t observed_ = 0;
};

}  // namespace skidpad
