#pragma once

#include "skidpad/drivers/subject.h"
#include "skidpad/run/method.h"

namespace skidpad {

// Runs every kind of case that a driver can be given. The subject must outlive it.
class DrivingRunner final : public CaseRunner {
 public:
  explicit DrivingRunner(const Subject& subject);

  [[nodiscard]] Outcome Run(const Case& test) const override { return For(test).Run(test); }
  [[nodiscard]] std::vector<FeatureMap> FeatureMaps() const override {
    return runners_[0].second->FeatureMaps();
  }
  [[nodiscard]] Description Describe(const Case& test, const Outcome& outcome) const override {
    return For(test).Describe(test, outcome);
  }
  [[nodiscard]] Exhibit Show(const Case& test, const Outcome& recorded) const override {
    return For(test).Show(test, recorded);
  }
  [[nodiscard]] bool FlipsByFar(const Case& test, const Outcome& pass, const Outcome& failure,
                                bool was_searched) const override {
    return For(test).FlipsByFar(test, pass, failure, was_searched);
  }
  [[nodiscard]] std::vector<Case> FromNearbyStarts(const Case& test) const override {
    return For(test).FromNearbyStarts(test);
  }
  [[nodiscard]] Shrinkage Simplify(Shrinker& shrinker) const override;
  [[nodiscard]] std::string DrawBoth(const Case& test, const Outcome& before,
                                     const Outcome& after) const override {
    return For(test).DrawBoth(test, before, after);
  }

 private:
  [[nodiscard]] const CaseRunner& For(const Case& test) const;

  std::vector<std::pair<std::string_view, std::unique_ptr<CaseRunner>>> runners_;  // By kind.
};

}  // namespace skidpad
