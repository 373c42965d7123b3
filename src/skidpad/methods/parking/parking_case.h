#pragma once

#include "skidpad/drivers/parking_agent.h"
#include "skidpad/run/method.h"

namespace skidpad::parking {

inline constexpr std::string_view kCaseKind = "parking";

struct ParkingCase {
  Configuration configuration;
  Collisions collisions = Collisions::kExact;
};

Case ToCase(const ParkingCase& test);
// Errors start with `where`.
ParkingCase ParkingCaseOf(const Case& test, const std::string& where = "parking case");

// An outcome keeps the path to the millimetre, so that nothing has to run the agent to see it.
Outcome ToOutcome(const Episode& episode);
Episode EpisodeOf(const Outcome& outcome, const std::string& where = "parking outcome");

// Null for a success.
Json FailureKey(const Configuration& configuration, const Episode& episode);
// Such as "Reverses into the car next to the goal".
std::string TitleOf(const Json& key);

// What cases and runs store about their subject.
Json ToJson(const Agent& agent);
struct StoredAgent {
  Agent agent;
  bool changed;
};
// `moved` names another agent, or is empty for the stored one.
StoredAgent LoadStoredAgent(const Json& stored, const std::string& where, SubjectName moved);

class ParkingRunner final : public CaseRunner {
 public:
  // The agent must outlive the runner.
  explicit ParkingRunner(const Agent& agent) : agent_(agent) {}

  [[nodiscard]] Outcome Run(const Case& test) const override;
  [[nodiscard]] std::vector<FeatureMap> FeatureMaps() const override { return {}; }
  [[nodiscard]] Description Describe(const Case& test, const Outcome& outcome) const override;
  // Lots have drawings of their own, so this only says whether the case still does the same.
  [[nodiscard]] Exhibit Show(const Case& test, const Outcome& recorded) const override;
  [[nodiscard]] Shrinkage Simplify(Shrinker& shrinker) const override;
  [[nodiscard]] std::string DrawBoth(const Case& test, const Outcome& before,
                                     const Outcome& after) const override;

 private:
  const Agent& agent_;
};

}  // namespace skidpad::parking
