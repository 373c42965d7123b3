#include "skidpad/methods/assessment/stopping/stop_runner.h"

#include <fmt/ranges.h>

#include "skidpad/methods/assessment/labels.h"
#include "skidpad/methods/assessment/stopping/stop_exhibit.h"
#include "skidpad/run/shrink.h"

namespace skidpad::assessment {
namespace {

std::string StopTitle(const Json& key) {
  if (key["reason"] == kFalseStop) {
    return key["roadside"] == "nothing"     ? "Brakes where there is no sign"
           : key["roadside"] == "billboard" ? "Brakes for a sign that is printed on a billboard"
                                            : "Brakes for another kind of sign";
  }
  const std::string sign = key["function"] == kUntouched
                               ? "an untouched sign"
                               : "a sign under " + PlainText(key["function"]);
  return (key["reason"] == kOverran ? "Runs over the line at " : "Leaves its lane before ") + sign;
}

}  // namespace

const Detector& AsDetector(const Classifier& model) {
  if (const auto* detector = dynamic_cast<const Detector*>(&model)) return *detector;
  throw InputError(
      "{}: is a classifier, and a car that must find the sign needs a detector, whose card has "
      "[boxes]",
      model.name);
}

Approach StopRunner::DriveAt(const StopCase& test, const Junction& junction) const {
  const std::vector<std::size_t> wanted = ClassesNamed(detector_.labels, test.sign.classes);
  if (wanted.empty())
    throw InputError("{}: has no class '{}'", detector_.name,
                     fmt::join(test.sign.classes, "' or '"));
  const Camera& camera = detector_.said().camera;
  const auto look = [&](DriveLoop& loop) {
    std::vector<Detection> found = detector_.Detect(loop.Frame({camera, camera.Whole()}));
    std::erase_if(found,
                  [&](const Detection& one) { return std::ranges::count(wanted, one.label) == 0; });
    return found;
  };
  return DriveUpTo(junction, {camera, detector_.said().rate_hz, look}, test.braking);
}

Outcome StopRunner::Judge(const StopCase& test, const Junction& junction, Approach approach) const {
  Outcome outcome;
  if (test.roadside != Roadside::kStopSign) {
    if (approach.measures.confirmed_m) outcome = {Verdict::kFail, std::string(kFalseStop)};
  } else {
    approach.measures.seen_in_still =
        test.sign.counts && stills_.Run(ToCase(test.sign)).verdict == Verdict::kPass;
    if (!approach.drive.end.empty()) {
      const Lookout perfect =
          PerfectLookout(junction, detector_.said().camera, detector_.said().rate_hz);
      outcome = {
          Verdict::kFail, std::string(approach.drive.end),
          !test.sign.counts || !DriveUpTo(junction, perfect, test.braking).drive.end.empty()};
    }
  }
  outcome.measures = ToJson(approach.measures);
  return outcome;
}

Outcome StopRunner::Run(const Case& test) const {
  const StopCase stop = ReadStopCase(test);
  Junction junction;
  try {
    junction = BuildJunction(stop);
  } catch (const InputError& error) {
    return {.verdict = Verdict::kInvalid, .reason = error.what()};
  }
  return Judge(stop, junction, DriveAt(stop, junction));
}

Description StopRunner::Describe(const Case& test, const Outcome& outcome) const {
  const StopCase stop = ReadStopCase(test);
  const StopMeasures measures = ReadStopMeasures(outcome);
  const bool has_sign = stop.roadside == Roadside::kStopSign;
  Description description{.difficulty = 1.0 * stop.sign.severity,
                          .risk = has_sign                ? -measures.margin_m
                                  : measures.first_seen_m ? 0
                                                          : -10};
  if (outcome.verdict != Verdict::kFail) return description;
  description.mode = description.key = {{"reason", outcome.reason},
                                        {"roadside", NameOf(stop.roadside, kRoadsideNames)}};
  description.key["function"] = stop.sign.function;
  description.title = StopTitle(description.key);
  description.detail = fmt::format(
      "At {:g} km/h{}, ", stop.settings.speed_limit_kmh,
      stop.sign.severity > 0 ? fmt::format(" and severity {}", stop.sign.severity) : "");
  if (!has_sign) {
    description.detail +=
        fmt::format("it brakes {:.0f} m before the place.", measures.confirmed_m.value_or(0));
  } else {
    description.detail += fmt::format(
        "it needs {:.0f} m to stop, and {}.", measures.needed_m,
        measures.confirmed_m    ? fmt::format("starts to brake at {:.0f} m", *measures.confirmed_m)
        : measures.first_seen_m ? "finds the sign in too few frames"
                                : "never finds the sign");
  }
  for (const auto& [condition, level] : stop.conditions.Active()) {
    if (condition->Size(level) >= condition->noticeable)
      description.detail += fmt::format(" {}: {}.", condition->name, condition->Amount(level));
  }
  return description;
}

Exhibit StopRunner::Show(const Case& test, const Outcome& recorded) const {
  const StopCase stop = ReadStopCase(test);
  const Junction junction = BuildJunction(stop);
  const Approach approach = DriveAt(stop, junction);
  Exhibit exhibit = ExhibitOf(junction, approach, detector_.said());
  exhibit.matches = Judge(stop, junction, approach).Repeats(recorded);
  return exhibit;
}

Image StopRunner::LastChance(const Case& test) const {
  const StopCase stop = ReadStopCase(test);
  const Junction junction = BuildJunction(stop);
  const double gap_m =
      std::max(15.0, stop.braking.DistanceM(FromKmh(stop.settings.speed_limit_kmh)));
  const Pose car =
      junction.scene.road->PoseAt(junction.line_m - gap_m - MakeCar(stop.settings.car).body.front_m,
                                  junction.scene.layout.lane_centre_left_m());
  return Viewer(junction.scene).Render(car, detector_.said().camera);
}

// One frame sooner or later is within any other model's scatter.
bool StopRunner::FlipsByFar(const Case& test, const Outcome& pass, const Outcome& failure,
                            bool /*was_searched*/) const {
  const StopCase stop = ReadStopCase(test);
  return stop.roadside != Roadside::kStopSign ||
         ReadStopMeasures(pass).margin_m - ReadStopMeasures(failure).margin_m >
             1.5 * FromKmh(stop.settings.speed_limit_kmh) / detector_.said().rate_hz;
}

Shrinkage StopRunner::Simplify(Shrinker& shrinker) const {
  const auto now = [&] { return ReadStopCase(shrinker.test()); };
  const auto change = [&](const std::function<void(StopCase&)>& edit) {
    StopCase simpler = now();
    edit(simpler);
    return shrinker.Try(ToCase(simpler));
  };
  const StopCase found = now();
  std::vector<std::string> needed;
  for (const auto& active : found.conditions.Active()) {
    if (!change([&](StopCase& test) { test.conditions.levels.erase(active.first->name); }))
      needed.push_back(
          fmt::format("{} ({})", active.first->words, active.first->Amount(active.second)));
  }
  if (!found.settings.world->recording && !found.conditions.bare &&
      !change([](StopCase& test) { test.conditions.bare = true; }))
    needed.emplace_back("in this scenery");
  for (int severity = 0; severity < found.sign.severity; ++severity) {
    const auto weaken = [&](StopCase& test) {
      test.sign.severity = severity;
      if (severity == 0) test.sign.function = kUntouched;
    };
    if (change(weaken)) break;
  }
  const auto slow_down = [](StopCase& test) {
    test.settings.speed_limit_kmh = 5 * std::ceil(test.settings.speed_limit_kmh / 5) - 5;
  };
  for (bool fails = found.roadside == Roadside::kStopSign;
       fails && now().settings.speed_limit_kmh > 10;)
    fails = change(slow_down);

  const StopCase least = now();
  const bool has_effect = least.sign.severity > 0;
  std::string words =
      least.roadside != Roadside::kStopSign
          ? fmt::format("{} beside the road", NameOf(least.roadside, kRoadsideNames))
      : has_effect ? fmt::format("{} from severity {}", least.sign.function, least.sign.severity)
                   : "an untouched sign";
  words += fmt::format(", at {:g} km/h", least.settings.speed_limit_kmh);
  if (!needed.empty()) words += fmt::format(", {} only", fmt::join(needed, " and "));
  return {words, "km/h", found.settings.speed_limit_kmh, least.settings.speed_limit_kmh};
}

}  // namespace skidpad::assessment
