#pragma once

// How `elites` makes roads. A child changes the road around the place where its parent failed or
// nearly did, and ends soon after it, so no drive is spent on road that is safe.

#include "skidpad/methods/roads/generator.h"

namespace skidpad::elites {

// A road's shape and world, and the step of its profile that matters.
struct Design {
  CurvatureProfile profile;
  Conditions conditions;
  double heading_rad = 0;
  int critical_step = 0;
  int other_step = 0;  // Of a stretch that passes close by, and otherwise the critical one.

  static Design Of(const RoadTest& road, const CriticalMoment& critical);

  // Counted from the critical step. Beyond the ends the road is straight.
  [[nodiscard]] double CurvatureAt(int step) const {
    step += critical_step;
    return step >= 0 && step < std::ssize(profile) ? profile[step] : 0;
  }
};

Design Breed(Design parent, const GeneratorTask& task, Rng& rng);

// The few metres where the parent failed, with another way there and another way on.
Design Transplant(const Design& parent, const GeneratorTask& task, Rng& rng);

// With no parent, but likelier to be hard than a random one.
Road FreshRoad(const GeneratorTask& task, Rng& rng);

// Those that only some of the domain's drives have, and that can affect the subject.
std::vector<const Condition*> HazardsOf(const GeneratorTask& task);

// Sets the hazard to an end of its range.
void MakeWorst(const Condition& hazard, const Domain& domain, Conditions& conditions, Rng& rng);

}  // namespace skidpad::elites
