#include "skidpad/workflows/driving_runner.h"

#include "skidpad/methods/billboard/billboard_case.h"
#include "skidpad/methods/roads/road_runner.h"
#include "skidpad/run/shrink.h"

namespace skidpad {

DrivingRunner::DrivingRunner(const Subject& subject) {
  runners_.emplace_back(kRoadKind, std::make_unique<RoadRunner>(subject));
  runners_.emplace_back(billboard::kBillboardKind,
                        std::make_unique<billboard::BillboardRunner>(subject));
}

const CaseRunner& DrivingRunner::For(const Case& test) const {
  for (const auto& [kind, runner] : runners_) {
    if (kind == test.kind) return *runner;
  }
  throw InputError("a driver cannot run a case of kind '{}'", test.kind);
}

Shrinkage DrivingRunner::Simplify(Shrinker& shrinker) const {
  return For(shrinker.test()).Simplify(shrinker);
}

}  // namespace skidpad
