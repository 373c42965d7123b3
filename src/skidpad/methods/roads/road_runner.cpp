#include "skidpad/methods/roads/road_runner.h"

#include "skidpad/methods/roads/road_shrinking.h"
#include "skidpad/report/drive_exhibit.h"
#include "skidpad/sim/lane_path.h"

namespace skidpad {
namespace {

std::string_view SideName(bool left) { return left ? "left" : "right"; }

std::string Place(const Situation& situation) {
  constexpr std::array<std::string_view, 4> kBendNames{"", "gentle", "medium", "tight"};
  if (situation.bend == Situation::Bend::kNone) return "on a straight";
  return fmt::format("in a {} {} bend{}", NameOf(situation.bend, kBendNames),
                     SideName(situation.bends_left),
                     situation.after_opposite_bend
                         ? fmt::format(" after a {} one", SideName(!situation.bends_left))
                         : "");
}

std::string Event(const RoadResult& result, const Situation& situation, bool sees) {
  if (result.reason == NameOf(DriveEnd::kStalled, kDriveEndNames))
    return "Stops " + Place(situation);
  if (result.reason == NameOf(DriveEnd::kTimedOut, kDriveEndNames))
    return "Runs out of time " + Place(situation);
  const std::string_view side = SideName(situation.towards_left);
  if (sees && situation.beside_road)
    return fmt::format("Swerves {} beside another stretch of road", side);
  if (situation.bend == Situation::Bend::kNone) return fmt::format("Drifts {} on a straight", side);
  return (situation.towards_left == situation.bends_left ? "Cuts inside " : "Runs wide ") +
         Place(situation);
}

std::string Title(const RoadResult& result, const Situation& situation, bool sees) {
  return Event(result, situation, sees) + (sees && situation.at_dusk ? ", at dusk" : "") +
         (sees && situation.in_fog ? ", in fog" : "");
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

Situation::Situation(const CriticalMoment& critical, const Conditions& conditions)
    : bend(std::abs(critical.bend) > 1 / 20.0     ? Bend::kTight
           : std::abs(critical.bend) > 1 / 40.0   ? Bend::kMedium
           : std::abs(critical.bend) > kLeastBend ? Bend::kGentle
                                                  : Bend::kNone),
      bends_left(bend != Bend::kNone && critical.bend > 0),
      after_opposite_bend(bend != Bend::kNone && std::abs(critical.bend_before) > 1 / 40.0),
      towards_left(critical.towards_left),
      beside_road(critical.other_stretch_m.has_value()),
      at_dusk(conditions.dusk >= kDuskFrom),
      in_fog(conditions.fog >= 0.4) {}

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
  const Conditions conditions = RoadCaseFrom(test, "case").road.conditions;
  Description description{
      .map_places = {{critical.bend, conditions.dusk},
                     {features.max_curvature, features.direction_coverage},
                     {features.steering_std_deg,
                      // Version 1 stored a mean of 0 for a moment at the very start.
                      std::max(features.mean_lane_position_m, result.lane_position.least_m)}},
      .risk = -result.min_margin_m};
  if (result.verdict != Verdict::kFail) return description;
  const Situation situation(critical, conditions);
  description.title = Title(result, situation, Sees());
  description.detail = Detail(critical, situation);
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

bool RoadRunner::Sees() const { return subject_.new_driver()->view().has_value(); }

std::string RoadRunner::FailureMode(const Case& /*test*/, const Outcome& outcome) const {
  const Situation situation(RoadResultFrom(outcome).critical, {});
  const std::string_view place = Sees() && situation.beside_road ? "beside"
                                 : situation.bend == Situation::Bend::kNone
                                     ? "straight"
                                     : SideName(situation.bends_left);
  return fmt::format("{} {} {}", outcome.reason, SideName(situation.towards_left), place);
}

Shrinkage RoadRunner::Simplify(Shrinker& shrinker) const { return SimplifyRoad(shrinker, Sees()); }

std::string RoadRunner::DrawBoth(const Case& test, const Outcome& before,
                                 const Outcome& after) const {
  const auto [road, settings] = RoadCaseFrom(test, "case");
  return BothPathsSvg({std::make_shared<Road>(road.points, settings.rules), settings.layout},
                      MakeCar(settings.car), before, after);
}

}  // namespace skidpad
