#pragma once

#include "skidpad/methods/billboard/billboard_case.h"
#include "skidpad/methods/roads/road_runner.h"
#include "skidpad/run/shrink.h"

namespace skidpad {

// Runs every kind of case that a driver can be given. The subject must outlive it.
class DrivingRunner final : public CaseRunner {
 public:
  explicit DrivingRunner(const Subject& subject) : roads_(subject), billboards_(subject) {}

  [[nodiscard]] Outcome Run(const Case& test) const override { return For(test).Run(test); }
  [[nodiscard]] std::vector<FeatureMap> FeatureMaps() const override {
    return roads_.FeatureMaps();
  }
  [[nodiscard]] Description Describe(const Case& test, const Outcome& outcome) const override {
    return For(test).Describe(test, outcome);
  }
  [[nodiscard]] Exhibit Show(const Case& test, const Outcome& recorded) const override {
    return For(test).Show(test, recorded);
  }
  [[nodiscard]] std::string FailureMode(const Case& test, const Outcome& outcome) const override {
    return For(test).FailureMode(test, outcome);
  }
  [[nodiscard]] Shrinkage Simplify(Shrinker& shrinker) const override {
    return For(shrinker.test()).Simplify(shrinker);
  }
  [[nodiscard]] std::string DrawBoth(const Case& test, const Outcome& before,
                                     const Outcome& after) const override {
    return For(test).DrawBoth(test, before, after);
  }

 private:
  [[nodiscard]] const CaseRunner& For(const Case& test) const {
    if (test.kind == billboard::kBillboardKind) return billboards_;
    return roads_;
  }

  RoadRunner roads_;
  billboard::BillboardRunner billboards_;
};

}  // namespace skidpad
