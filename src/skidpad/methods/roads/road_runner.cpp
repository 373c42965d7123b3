#include "skidpad/methods/roads/road_runner.h"

#include "skidpad/methods/roads/road_shrinking.h"
#include "skidpad/report/drive_exhibit.h"
#include "skidpad/sim/lane_path.h"
#include "skidpad/sim/oracles/oracle.h"

namespace skidpad {
namespace {

std::string_view SideName(bool left) { return left ? "left" : "right"; }

// Only what tells one failure from another is in it.
Json KeyOf(const RoadResult& result, const Conditions& conditions, bool sees) {
  constexpr std::array<std::string_view, 4> kBendNames{"", "gentle", "medium", "tight"};
  // With every shape of road apart, each hazard would be a dozen failures.
  if (const Condition* hazard = conditions.LeadingHazard(sees))
    return {{"ending", result.reason}, {"hazard", hazard->name}};
  const Situation situation(result.critical);
  Json key{{"ending", result.reason}, {"conditions", StrongConditions(conditions, sees)}};
  if (result.reason == kLeftLane) key["towards"] = SideName(situation.towards_left);
  if (result.reason == kLeftLane && sees && situation.beside_road) {
    key["beside_road"] = true;
  } else if (situation.bend != Situation::Bend::kNone) {
    key.update({{"bend", NameOf(situation.bend, kBendNames)},
                {"hand", SideName(situation.bends_left)},
                {"after_opposite", situation.after_opposite_bend}});
  }
  return key;
}

std::string TitleOf(const Json& key) {
  const std::string towards = key.value("towards", "");
  const std::string hand = key.value("hand", "");
  std::string place =
      hand.empty() ? "on a straight" : fmt::format("in a {} {} bend", PlainText(key["bend"]), hand);
  if (key.contains("hazard")) place = ConditionNamed(PlainText(key["hazard"])).words;
  if (key.value("after_opposite", false))
    place += fmt::format(" after a {} one", SideName(hand != "left"));
  std::string event = hand.empty()      ? "Drifts " + towards
                      : towards == hand ? "Cuts inside"
                                        : "Runs wide";
  for (const OracleKind& oracle : OracleKinds()) {
    if (towards.empty() && key["ending"] == oracle.ending) event = oracle.words;
  }
  std::string title = key.contains("beside_road")
                          ? fmt::format("Swerves {} beside another stretch of road", towards)
                          : event + " " + place;
  for (const Json& name : key.value("conditions", Json::array()))
    title += fmt::format(", {}", ConditionNamed(PlainText(name)).words);
  return title;
}

std::string Detail(const CriticalMoment& critical, const Situation& situation) {
  std::string detail = fmt::format("{:.0f} m along the road, at {:.0f} km/h", critical.along_m,
                                   ToKmh(critical.speed_mps));
  if (situation.bend != Situation::Bend::kNone)
    detail += fmt::format(", in a bend of {:.0f} m radius", 1 / std::abs(critical.bend));
  if (situation.after_opposite_bend)
    detail += fmt::format(" that follows one of {:.0f} m", 1 / std::abs(critical.bend_before));
  return detail + ".";
}

}  // namespace

Outcome OutcomeWithPath(const RoadDrive& driven) {
  Outcome outcome = ToOutcome(driven.result);
  if (driven.result.WasDriven()) outcome.measures["path"] = ToJson(LanePathOf(driven.drive));
  return outcome;
}

Situation::Situation(const CriticalMoment& critical)
    : bend(std::abs(critical.bend) > 1 / 20.0     ? Bend::kTight
           : std::abs(critical.bend) > 1 / 40.0   ? Bend::kMedium
           : std::abs(critical.bend) > kLeastBend ? Bend::kGentle
                                                  : Bend::kNone),
      bends_left(bend != Bend::kNone && critical.bend > 0),
      after_opposite_bend(bend != Bend::kNone && std::abs(critical.bend_before) > 1 / 40.0),
      towards_left(critical.towards_left),
      beside_road(critical.other_stretch_m.has_value()) {}

std::vector<std::string_view> StrongConditions(const Conditions& conditions, bool sees) {
  std::vector<std::string_view> names;
  for (const auto& [condition, level] : conditions.Active()) {
    if (condition->Affects(sees) && condition->Size(level) >= condition->strong)
      names.push_back(condition->name);
  }
  return names;
}

Outcome RoadRunner::Run(const Case& test) const {
  return OutcomeWithPath(ExamineRoad(RoadCaseFrom(test, "case"), subject_));
}

std::vector<FeatureMap> RoadRunner::FeatureMaps() const {
  return {
      {{"Bend (1/m, left positive)", {-0.07, 0.07}}, {"Dusk", {0, 1}}},
      {{"Maximum curvature (1/m)", {0, 0.07}}, {"Direction coverage", {0, 0.8}}},
      {{"Steering-wheel deviation (°)", {0, 200}}, {"Mean distance inside the lane (m)", {0, 2}}}};
}

Description RoadRunner::Describe(const Case& test, const Outcome& outcome) const {
  const RoadResult result = RoadResultFrom(outcome);
  const CriticalMoment& critical = result.critical;
  const Features& features = critical.features;
  const RoadCase road_case = RoadCaseFrom(test, "case");
  const Conditions& conditions = road_case.road.conditions;
  Description description{
      .map_places = {{critical.bend, conditions["dusk"]},
                     {features.max_curvature, features.direction_coverage},
                     {features.steering_std_deg,
                      // Version 1 stored a mean of 0 for a moment at the very start.
                      std::max(features.mean_lane_position_m, result.lane_position.least_m)}},
      .risk = -result.min_margin_m};
  if (result.verdict != Verdict::kFail) return description;
  const Situation situation(critical);
  const bool sees = subject_.sees();
  description.key = KeyOf(result, conditions, sees);
  description.mode = {result.reason, situation.towards_left,
                      sees && situation.beside_road              ? "beside"
                      : situation.bend == Situation::Bend::kNone ? "straight"
                                                                 : SideName(situation.bends_left)};
  description.title = TitleOf(description.key);
  description.detail = Detail(critical, situation);
  if (const auto stretch = road_case.settings.world->stretch)
    description.detail =
        fmt::format("On stretch {} of the recorded road, {}", *stretch + 1, description.detail);
  for (const auto& [condition, level] : conditions.Active()) {
    if (condition->IsHazard() && condition->Affects(sees))
      description.detail += fmt::format(" {}: {}.", condition->name, condition->Amount(level));
  }
  description.difficulty = std::abs(critical.bend) + std::abs(critical.bend_before);
  return description;
}

Exhibit RoadRunner::Show(const Case& test, const Outcome& recorded) const {
  const RoadCase road_case = RoadCaseFrom(test, "case");
  const RoadDrive driven = ExamineRoad(road_case, subject_);
  const auto& [result, scene, drive] = driven;
  Exhibit exhibit{.matches = OutcomeWithPath(driven).Repeats(recorded)};
  if (!result.WasDriven()) return exhibit;
  exhibit.strokes = RoadStrokes(scene);
  AddDrive(scene, MakeCar(road_case.settings.car), drive, subject_, RenderedFrames(scene), exhibit);
  return exhibit;
}

// A search seeks the edge, so there a pass that crossed the line is always close.
bool RoadRunner::FlipsByFar(const Case& test, const Outcome& pass, const Outcome& failure,
                            bool was_searched) const {
  if (failure.reason != kLeftLane) return true;
  const RoadResult passed = RoadResultFrom(pass);
  return passed.min_margin_m - RoadResultFrom(failure).min_margin_m > 0.1 &&
         (was_searched
              ? passed.min_margin_m >= 0
              : passed.max_oob_share <= RoadCaseFrom(test, "case").settings.oob_tolerance / 2);
}

std::vector<Case> RoadRunner::FromNearbyStarts(const Case& test) const {
  std::vector<Case> cases;
  for (const int step : {1, 2, 3}) {
    RoadCase road = RoadCaseFrom(test, "case");
    road.settings.jitter += (road.settings.jitter < 0.9 ? 0.3 : -0.3) * step;
    cases.push_back(ToCase(road));
  }
  return cases;
}

Shrinkage RoadRunner::Simplify(Shrinker& shrinker) const {
  return SimplifyRoad(shrinker, subject_.sees());
}

std::string RoadRunner::DrawBoth(const Case& test, const Outcome& before,
                                 const Outcome& after) const {
  const auto [road, settings] = RoadCaseFrom(test, "case");
  return BothPathsSvg({std::make_shared<Road>(road.points, settings.rules), settings.layout},
                      MakeCar(settings.car), before, after);
}

}  // namespace skidpad
