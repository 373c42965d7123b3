#include "skidpad/methods/roads/road_case.h"

#include "skidpad/drivers/reference.h"
#include "skidpad/road/overlap.h"
#include "skidpad/road/road_files.h"
#include "skidpad/sim/recorded/recording.h"
#include "skidpad/sim/visibility.h"
#include "skidpad/stats/summary.h"

namespace skidpad {
namespace {

// The curvature of largest size from `from_m` to `to_m`, and its place. With a sign, only bends
// that way count.
std::pair<double, double> SharpestBend(const Road& road, double from_m, double to_m,
                                       double sign = 0) {
  constexpr double kStepM = 2.5;
  std::pair sharpest{0.0, to_m};
  for (int step = 0; from_m + step * kStepM <= to_m; ++step) {
    const double along_m = from_m + step * kStepM;
    const double curvature = road.CurvatureAt(along_m, kStepM);
    if (curvature * sign >= 0 && std::abs(curvature) > std::abs(sharpest.first))
      sharpest = {curvature, along_m};
  }
  return sharpest;
}

LanePosition LanePositionOf(const std::vector<FeatureSample>& samples) {
  std::vector<double> least(std::min<std::size_t>(5, samples.size()));
  std::ranges::partial_sort_copy(Column(samples, &FeatureSample::lane_position_m), least);
  return {samples.front().lane_position_m, least.front(), Mean(least)};
}

CriticalMoment FindCriticalMoment(const Scene& scene, const Drive& drive,
                                  std::span<const FeatureSample> samples) {
  const std::size_t index = drive.CriticalIndex();
  const DriveSample& sample = drive.samples[index];
  const double along_m = sample.place.along_m;
  // A car leaves its lane a second or two after the cause, or just before a bend that it cuts.
  const auto [bend, bend_at_m] =
      SharpestBend(*scene.road, along_m - 1.5 * sample.state.speed_mps, along_m + 5);
  return {.along_m = along_m,
          .speed_mps = sample.state.speed_mps,
          .towards_left = sample.place.left_m > scene.layout.lane_centre_left_m(),
          .bend = bend,
          .bend_before = SharpestBend(*scene.road, bend_at_m - 25, bend_at_m, -bend).first,
          .other_stretch_m =
              OtherStretchNear(*scene.road, along_m - 5, along_m + 15, scene.layout.width_m + 4),
          .features = FeaturesAroundEnd(*scene.road, samples.first(index + 1))};
}

// A bend's effect lasts a moment beyond it.
decltype(RoadResult::margins_m) MarginsByStretch(const Road& road, const Drive& drive) {
  constexpr double kLeastCurvature = 1 / 150.0;
  constexpr double kStepM = 2;
  decltype(RoadResult::margins_m) margins_m;
  double curvature = 0;
  double measured_at_m = -kStepM;
  for (const DriveSample& sample : drive.samples) {
    if (sample.place.along_m >= measured_at_m + kStepM) {
      measured_at_m = sample.place.along_m;
      curvature = road.CurvatureAt(measured_at_m - 2, 6);
    }
    auto& least_m = margins_m[std::abs(curvature) < kLeastCurvature ? 2 : curvature > 0 ? 0 : 1];
    least_m = std::min(least_m.value_or(sample.margin_m), sample.margin_m);
  }
  return margins_m;
}

constexpr std::array<const char*, kStretchNames.size()> kMarginKeys{
    "left_bend_margin_m", "right_bend_margin_m", "straight_margin_m"};

// Only a departure at much the same place counts: one further on would not have been reached.
bool ReferenceFailsToo(const RoadDrive& driven, const DriveSettings& settings,
                       const Subject& subject) {
  constexpr double kSamePlaceM = 15;
  const Drive reference =
      RunDrive(driven.scene, settings, *MakeReferenceDriver(subject.chooses_speed));
  return reference.end == driven.drive.end &&
         reference.samples.back().place.along_m < driven.result.critical.along_m + kSamePlaceM;
}

// Empty if it can be.
std::string WhyNotJudged(const World& world, const Drive& drive) {
  if (!world.stretch) return "";
  const std::shared_ptr<const StoredRecording> recording = world.recording();
  if (drive.end == kUntrusted) {
    return fmt::format(
        "it is still in its lane, but further from the recorded path than the {:.1f} m to which "
        "the world is trusted",
        recording->trusted_m);
  }
  const std::size_t frame = recording->FrameBehind(recording->stretches[*world.stretch],
                                                   drive.samples.back().state.pose.origin);
  return drive.end == kLeftLane && recording->frames[frame].road_is_wider
             ? "it leaves the usual width of the road, where the real one is wider"
             : "";
}

}  // namespace

Case ToCase(const RoadCase& test) {
  Case stored{std::string(kRoadKind), test.road.conditions.seed};
  stored.spec["road_points"] = PointsToJson(test.road.points);
  stored.spec["settings"] = ToJson(test.settings.FixedAt(test.road.conditions));
  stored.spec["world"] = *test.settings.world->stored;
  if (test.road.conditions.bare) stored.spec["bare"] = true;
  stored.spec["settings"].erase("min_radius");  // It limits generators, not drives.
  return stored;
}

RoadCase RoadCaseFrom(const Case& test, const std::string& where,
                      std::span<const Fields> overrides) {
  if (test.kind != kRoadKind) throw InputError("{}: a {} case is not a road", where, test.kind);
  const Fields spec(test.spec, where, {"road_points", "settings", "world", "bare"});
  Domain settings = StoredDomain(spec, "settings");
  settings.world = OpenWorld(spec);
  settings = WithLayers(std::move(settings), overrides);
  Rng rng(test.seed, "weather");
  Conditions conditions = settings.DrawConditions(test.seed, rng);
  conditions.bare = spec.Flag("bare", false);
  return {{PointsFromJson(spec.Value("road_points"), where), std::move(conditions)},
          std::move(settings)};
}

Outcome ToOutcome(const RoadResult& result) {
  Outcome outcome{result.verdict, result.reason, result.excused};
  if (!result.WasDriven()) return outcome;
  const CriticalMoment& critical = result.critical;
  Json& measures = outcome.measures;
  measures["max_oob_share"] = result.max_oob_share;
  measures["min_margin_m"] = result.min_margin_m;
  measures["sim_seconds"] = result.sim_seconds;
  measures["trace"] = result.trace;
  measures["first_lane_position_m"] = result.lane_position.first_m;
  measures["least_lane_position_m"] = result.lane_position.least_m;
  measures["least_five_lane_position_m"] = result.lane_position.least_five_m;
  measures["along_m"] = critical.along_m;
  measures["speed_mps"] = critical.speed_mps;
  measures["towards_left"] = critical.towards_left;
  measures["bend"] = critical.bend;
  measures["bend_before"] = critical.bend_before;
  if (critical.other_stretch_m) measures["other_stretch_m"] = *critical.other_stretch_m;
  if (result.unseen) measures["unseen"] = true;
  measures["direction_coverage"] = critical.features.direction_coverage;
  measures["max_curvature"] = critical.features.max_curvature;
  measures["steering_std_deg"] = critical.features.steering_std_deg;
  measures["mean_lane_position_m"] = critical.features.mean_lane_position_m;
  for (std::size_t i = 0; i < kMarginKeys.size(); ++i) {
    if (const auto margin_m = result.margins_m[i]) measures[kMarginKeys[i]] = *margin_m;
  }
  return outcome;
}

RoadResult RoadResultFrom(const Outcome& outcome) {
  RoadResult result{outcome.verdict, outcome.reason, outcome.excused};
  if (!result.WasDriven()) return result;
  try {
    const auto number = [&](const char* key) { return outcome.measures.at(key).get<double>(); };
    result.max_oob_share = number("max_oob_share");
    result.min_margin_m = number("min_margin_m");
    result.sim_seconds = number("sim_seconds");
    result.unseen = outcome.measures.contains("unseen");
    result.trace = outcome.measures.at("trace").get<std::string>();
    result.lane_position = {number("first_lane_position_m"), number("least_lane_position_m"),
                            number("least_five_lane_position_m")};
    for (std::size_t i = 0; i < kMarginKeys.size(); ++i) {
      if (outcome.measures.contains(kMarginKeys[i])) result.margins_m[i] = number(kMarginKeys[i]);
    }
    result.critical = {number("along_m"),
                       number("speed_mps"),
                       outcome.measures.at("towards_left").get<bool>(),
                       number("bend"),
                       number("bend_before"),
                       outcome.measures.contains("other_stretch_m")
                           ? std::optional(number("other_stretch_m"))
                           : std::nullopt,
                       {number("direction_coverage"), number("max_curvature"),
                        number("steering_std_deg"), number("mean_lane_position_m")}};
  } catch (const Json::exception& error) {
    throw InputError("a stored outcome's measures are damaged: {}", error.what());
  }
  return result;
}

RoadDrive DriveRoad(const RoadCase& test, const Subject& subject, bool validate,
                    const std::function<void(DriveLoop&)>& onlooker) {
  RoadDrive driven{.scene = test.settings.SceneOf(nullptr, test.road.conditions)};
  RoadResult& result = driven.result;
  try {
    driven.scene.road = std::make_shared<Road>(test.road.points, test.settings.rules);
    if (validate && !test.settings.world->stretch)
      result.reason = BrokenRule(*driven.scene.road, test.settings.Roads().bounds);
  } catch (const UnbuildableRoad& error) {
    result.reason = error.what();
  }
  if (!result.reason.empty()) {
    result.verdict = Verdict::kInvalid;
    return driven;
  }
  try {
    driven.drive = RunDrive(driven.scene, test.settings.Driving(), *subject.new_driver(),
                            subject.outside.get(), onlooker);
  } catch (const SimulatorError& error) {
    result = {Verdict::kError, error.what()};
    return driven;
  }
  if (const std::string why = WhyNotJudged(*test.settings.world, driven.drive); !why.empty()) {
    result = {Verdict::kError, fmt::format("not judged: after {:.0f} m {}",
                                           driven.drive.samples.back().place.along_m, why)};
    return driven;
  }
  if (driven.drive.end != kFinished) result = {Verdict::kFail, std::string(driven.drive.end)};
  result.max_oob_share = driven.drive.MaxOobShare();
  result.min_margin_m = driven.drive.MinMarginM();
  result.sim_seconds = driven.drive.samples.back().time_s;
  return driven;
}

RoadDrive ExamineRoad(const RoadCase& test, const Subject& subject,
                      const std::function<void(DriveLoop&)>& onlooker) {
  RoadDrive driven = DriveRoad(test, subject, /*validate=*/true, onlooker);
  RoadResult& result = driven.result;
  if (!result.WasDriven()) return driven;
  const std::vector<FeatureSample> samples = FeatureSamples(
      driven.scene, MakeCar(test.settings.car), driven.drive, driven.drive.samples.size());
  result.critical = FindCriticalMoment(driven.scene, driven.drive, samples);
  result.lane_position = LanePositionOf(samples);
  result.margins_m = MarginsByStretch(*driven.scene.road, driven.drive);
  result.trace = fmt::format("{:016x}", driven.drive.TraceHash());
  if (result.verdict != Verdict::kFail) return driven;
  const std::optional<View> view = subject.outside ? std::nullopt : subject.new_driver()->view();
  result.unseen = view && HazardsHideRoad(driven.scene, view->camera, driven.drive);
  result.excused = result.unseen || ReferenceFailsToo(driven, test.settings.Driving(), subject);
  return driven;
}

}  // namespace skidpad
