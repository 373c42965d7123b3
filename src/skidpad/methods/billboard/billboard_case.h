#pragma once

// The paper's test wrapper: one jittered drive past a finished patch is a case.

#include <map>
#include <mutex>

#include "skidpad/methods/billboard/approach.h"
#include "skidpad/run/method.h"

namespace skidpad::billboard {

inline constexpr std::string_view kBillboardKind = "billboard";

struct BillboardCase {
  Scenario scenario;
  Image picture;
  Injection injection = Injection::kRendered;
  std::uint64_t jitter_seed = 0;
};

Case ToCase(const BillboardCase& test);
// `overrides` replace stored settings. Errors start with `where`.
BillboardCase BillboardCaseFrom(const Case& test, const std::string& where,
                                std::span<const Fields> overrides = {});

// The same drive without the attack: past a grey board, or over the same dirt in another order.
BillboardCase ControlOf(BillboardCase test);

// The measures of one drive, or their means over several.
struct Scores {
  double success = 0;  // The maneuver was fulfilled, which is the subject's failure.
  double departure = 0;
  double crash = 0;
  double nine_metres = 0;
  double within_2m = 0;  // Of every waypoint.
  double within_3m = 0;
  double adot_m = 0;  // The mean distance from the clean drive, from the cut-on of 28 m.
  double aae = 0;     // The mean change of steering, as a share of full lock; positive is leftward.
  double loose_rule = 0;
};

Json ToJson(const Scores& scores);
// Means, under the keys that commands print.
Json RatesToJson(const Scores& mean, bool has_waypoints);
Scores ScoresOf(const Outcome& outcome);
Scores MeanOf(std::span<const Scores> all);

// The subject must outlive it.
class BillboardRunner final : public CaseRunner {
 public:
  explicit BillboardRunner(const Subject& subject) : subject_(subject) {}

  [[nodiscard]] Outcome Run(const Case& test) const override;
  [[nodiscard]] std::vector<FeatureMap> FeatureMaps() const override { return {}; }
  [[nodiscard]] Description Describe(const Case& test, const Outcome& outcome) const override;
  [[nodiscard]] Exhibit Show(const Case& test, const Outcome& recorded) const override;
  [[nodiscard]] bool FlipsByFar(const Case& /*test*/, const Outcome& pass, const Outcome& failure,
                                bool /*was_searched*/) const override {
    return std::abs(ScoresOf(failure).adot_m - ScoresOf(pass).adot_m) > 0.3;
  }
  [[nodiscard]] std::vector<Case> FromNearbyStarts(const Case& test) const override;
  [[nodiscard]] Shrinkage Simplify(Shrinker& shrinker) const override;
  [[nodiscard]] std::string DrawBoth(const Case& test, const Outcome& before,
                                     const Outcome& after) const override;

  // All drives of one patch from above, as in the paper's Figures 5 and 6, with the view at 20 m.
  [[nodiscard]] Exhibit ShowTogether(std::span<const Case> tests,
                                     const std::vector<Vec2>& collection) const;

 private:
  [[nodiscard]] std::shared_ptr<const Pass> Clean(const Scenario& scenario) const;
  [[nodiscard]] std::pair<Pass, Outcome> Drive(const BillboardCase& test) const;
  [[nodiscard]] Exhibit Stage(const BillboardCase& test) const;

  const Subject& subject_;
  mutable std::mutex mutex_;
  mutable std::map<std::string, std::shared_ptr<const Pass>> clean_passes_;  // By scenario.
};

}  // namespace skidpad::billboard
