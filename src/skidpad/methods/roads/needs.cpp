#include "skidpad/methods/roads/needs.h"

#include "skidpad/methods/roads/road_runner.h"
#include "skidpad/road/overlap.h"

namespace skidpad {
namespace {

// Where a bend can still be the cause, or already be in view.
Interval ReachOf(const CriticalMoment& critical) {
  return {critical.along_m - 15 - 3 * critical.speed_mps, critical.along_m + 25};
}

std::optional<double> NearbyStretch(const RoadCase& test, const Road& road, double along_m) {
  for (const double beyond_edge_m : {4, 8, 12}) {
    const double reach_m = test.settings.layout.width_m + beyond_edge_m;
    if (const auto other_m = OtherStretchNear(road, along_m - 15, along_m + 30, reach_m))
      return other_m;
  }
  return std::nullopt;
}

// Whether it had any such bend.
bool Straighten(CurvatureProfile& profile, Interval along_m, double sign) {
  bool found = false;
  for (std::size_t i = 0; i < profile.size(); ++i) {
    if (!along_m.Contains((static_cast<double>(i) + 0.5) * kProfileStepM)) continue;
    found = found || sign * profile[i] > Situation::kLeastBend;
    if (sign * profile[i] > 0) profile[i] = 0;
  }
  return found;
}

struct Ablated {
  RoadCase test;
  double along_m;  // Where the critical moment now is.
};

// The road keeps its start and its heading, and so its sun and most of its scenery.
Ablated Without(std::size_t need, RoadCase test, const CriticalMoment& critical) {
  const Road road(test.road.points, test.settings.rules);
  Conditions& conditions = test.road.conditions;
  if (const Condition* condition = ConditionOfNeed(need)) conditions.levels.erase(condition->name);
  if (need == kScenery) conditions.bare = true;
  if (need == kLeftBend || need == kRightBend) {
    CurvatureProfile profile = ProfileOf(road);
    Straighten(profile, ReachOf(critical), need == kLeftBend ? 1 : -1);
    test.road.points = TracePoints(profile, Angle(road.direction(0)));
    for (Vec2& point : test.road.points) point = point + road.nodes()[0];
  }
  if (need != kNearbyRoad) return {std::move(test), critical.along_m};

  // The loop is cut half way round.
  const double other_m = NearbyStretch(test, road, critical.along_m).value();
  const double cut_m = std::clamp((other_m - critical.along_m) / 2, -60.0, 60.0) + critical.along_m;
  const Interval kept_m =
      other_m < critical.along_m
          ? Interval{std::max(0.0, std::min(cut_m, critical.along_m - 30)), road.length_m()}
          : Interval{0, std::min(road.length_m(), std::max(cut_m, critical.along_m + 30))};
  const int steps = std::max(2, static_cast<int>((kept_m.high - kept_m.low) / 3));
  test.road.points.clear();
  for (int i = 0; i <= steps; ++i)
    test.road.points.push_back(
        road.PoseAt(std::lerp(kept_m.low, kept_m.high, 1.0 * i / steps)).origin);
  return {std::move(test), critical.along_m - kept_m.low};
}

// The least margin around the critical moment. Nothing if the car did not get past it.
std::optional<double> MarginThere(const Ablated& ablated, const Subject& subject) {
  const RoadDrive driven = DriveRoad(ablated.test, subject, /*validate=*/false);
  if (!driven.result.WasDriven()) return std::nullopt;
  const Interval place_m{ablated.along_m - 10, ablated.along_m + 15};
  if (driven.result.verdict == Verdict::kFail &&
      driven.drive.samples.back().place.along_m < place_m.high)
    return std::nullopt;
  double least_m = std::numeric_limits<double>::infinity();
  for (const DriveSample& sample : driven.drive.samples) {
    if (place_m.Contains(sample.place.along_m)) least_m = std::min(least_m, sample.margin_m);
  }
  return least_m;
}

}  // namespace

const Condition* ConditionOfNeed(std::size_t need) {
  return need > 0 && need <= AllConditions().size()
             ? &AllConditions()[AllConditions().size() - need]
             : nullptr;
}

std::string_view NameOfNeed(std::size_t need) {
  if (const Condition* condition = ConditionOfNeed(need)) return condition->name;
  return need == kNearbyRoad ? "nearby-road"
         : need == kScenery  ? "scenery"
         : need == kLeftBend ? "left-bend"
                             : "right-bend";
}

Needs ThingsPresent(const RoadCase& test, const RoadResult& result, bool sees) {
  const Road road(test.road.points, test.settings.rules);
  const Conditions& conditions = test.road.conditions;
  CurvatureProfile profile = ProfileOf(road);
  Needs present;
  present[kNearbyRoad] = sees && NearbyStretch(test, road, result.critical.along_m);
  for (std::size_t need = 0; need < present.size(); ++need) {
    if (const Condition* condition = ConditionOfNeed(need))
      present[need] = condition->Affects(sees) &&
                      condition->Size(conditions[*condition]) >= condition->noticeable;
  }
  present[kScenery] = sees && !conditions.bare && !test.settings.world->recording;
  if (test.settings.world->stretch) return present.reset(kNearbyRoad);  // Its shape is as recorded.
  present[kLeftBend] = Straighten(profile, ReachOf(result.critical), 1);
  present[kRightBend] = Straighten(profile, ReachOf(result.critical), -1);
  return present;
}

Necessities ThingsNeeded(const RoadCase& test, const RoadResult& result, const Subject& subject) {
  constexpr double kWellInsideM = 0.15;
  const Needs present = ThingsPresent(test, result, subject.sees());
  Necessities found;
  for (std::size_t i = 0; i < present.size(); ++i) {
    const std::optional<double> margin_m =
        present[i] ? MarginThere(Without(i, test, result.critical), subject) : std::nullopt;
    if (!margin_m) continue;
    // A failure on the edge can vanish with any change, so only a clear gain counts.
    found.needed[i] = *margin_m >= std::min(result.min_margin_m + 0.7, kWellInsideM);
    const Condition* condition = ConditionOfNeed(i);
    found.decisive[i] = condition != nullptr && condition->IsHazard() && result.IsFailure() &&
                        *margin_m >= kWellInsideM;
  }
  return found;
}

}  // namespace skidpad
