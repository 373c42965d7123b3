#pragma once

#include <memory>
#include <span>

#include "skidpad/methods/roads/road_case.h"
#include "skidpad/run/method.h"

namespace skidpad {

// The run owns validation, budget and threads, so all generators compete under the same rules.
class RoadGenerator {
 public:
  virtual ~RoadGenerator() = default;

  // The next batch to drive. Draws randomness only from `rng`. Empty means finished.
  virtual std::vector<RoadTest> Propose(Rng& rng) = 0;
  // Called in proposal order, for invalid roads too. It may also be shown roads of others.
  virtual void Observe(const RoadTest& road, const RoadResult& result) = 0;
};

struct GeneratorEntry {
  std::string_view name;
  std::unique_ptr<RoadGenerator> (*make)(const Domain& domain);
};

std::span<const GeneratorEntry> RoadGenerators();
// Throws an InputError for an unknown name.
const GeneratorEntry& FindRoadGenerator(std::string_view name);

// Turns a generator's roads into cases. The generators must outlive it.
class RoadSource final : public CaseSource {
 public:
  // `onlooker` observes too, so that a later stage can start from what this one found.
  RoadSource(RoadGenerator& generator, const Domain& domain, RoadGenerator* onlooker = nullptr)
      : generator_(generator), domain_(domain), onlooker_(onlooker) {}

  std::vector<Case> Propose(Rng& rng) override;
  void Observe(const Case& test, const Outcome& outcome) override;

 private:
  RoadGenerator& generator_;
  Domain domain_;
  RoadGenerator* onlooker_;
  std::vector<RoadTest> batch_;
  std::size_t observed_ = 0;
};

}  // namespace skidpad
