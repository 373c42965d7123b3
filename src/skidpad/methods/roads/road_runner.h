#pragma once

#include "skidpad/methods/roads/road_case.h"
#include "skidpad/run/method.h"

namespace skidpad {

// As a run stores it.
Outcome OutcomeWithPath(const RoadDrive& driven);

// Runs road cases on a subject, which must outlive it.
class RoadRunner final : public CaseRunner {
 public:
  explicit RoadRunner(const Subject& subject) : subject_(subject) {}

  [[nodiscard]] Outcome Run(const Case& test) const override;
  [[nodiscard]] std::vector<FeatureMap> FeatureMaps() const override;
  [[nodiscard]] Description Describe(const Case& test, const Outcome& outcome) const override;
  [[nodiscard]] Exhibit Show(const Case& test, const Outcome& recorded) const override;
  [[nodiscard]] bool FlipsByFar(const Case& test, const Outcome& pass, const Outcome& failure,
                                bool was_searched) const override;
  [[nodiscard]] std::vector<Case> FromNearbyStarts(const Case& test) const override;
  [[nodiscard]] Shrinkage Simplify(Shrinker& shrinker) const override;
  [[nodiscard]] std::string DrawBoth(const Case& test, const Outcome& before,
                                     const Outcome& after) const override;

 private:
  const Subject& subject_;
};

// The coarse kind of situation that a critical moment is. Failures in the same one are not
// distinct.
struct Situation {
  enum class Bend { kNone, kGentle, kMedium, kTight };
  static constexpr double kLeastBend = 1 / 150.0;

  explicit Situation(const CriticalMoment& critical);

  Bend bend;
  bool bends_left;
  bool after_opposite_bend;
  bool towards_left;
  bool beside_road;
};

// The names of those that are strong, and can affect such a driver.
std::vector<std::string_view> StrongConditions(const Conditions& conditions, bool sees);

}  // namespace skidpad
