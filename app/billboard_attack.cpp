#include "skidpad/methods/billboard/billboard_attack.h"

#include "commands.h"
#include "console.h"
#include "skidpad/base/text.h"
#include "skidpad/stats/summary.h"

namespace skidpad::app {
namespace {

using namespace billboard;

Scenario ScenarioOf(const Arguments& arguments, const Subject& subject) {
  constexpr int kMostPlaces = 10;
  const std::string name = arguments.Text("scenario", "1");
  const std::span<const Fields> layers = arguments.DomainLayers();
  if (NormalName(name) != NormalName(kDirtyRoad))
    return LoadScenario(name, arguments.Seed(), layers);
  // The first place that the model drives well. Parsing it applies the flags that move the patch.
  Rng rng(arguments.Seed(), "place");
  for (int place = 1;; ++place) {
    Scenario scenario =
        ScenarioFromJson(ToJson(RandomDirtyRoad(subject.DomainWith(layers), rng)), name, layers);
    try {
      CheckScenario(scenario, subject);
      return scenario;
    } catch (const NothingToAttack&) {
      if (place == kMostPlaces) throw;
    }
  }
}

Exit RunBillboardAttack(const Arguments& arguments) {
  const nn::DeviceScope device = UseDevice(arguments);
  const Subject subject = LoadSubject(arguments.Driver());
  std::ranges::for_each(subject.Caveats(), PrintNote);
  const Scenario scenario = ScenarioOf(arguments, subject);
  AttackPlan plan{.scenario = scenario,
                  .options = WithLayers(AttackOptions::For(scenario), arguments.DomainLayers()),
                  .seed = arguments.Seed(),
                  .runs = arguments.For("runs").Integer("runs", {1, 1e6}, AttackPlan().runs)};
  if (arguments.Has("test_injection"))
    plan.test_injection =
        arguments.For("test_injection").Choice<Injection>("test_injection", kInjectionNames);
  if (arguments.Has("patch")) {
    if (arguments.Has("technique"))
      arguments.For("patch").Reject("patch", "tests a finished patch, so it takes no technique");
    plan.picture = ReadPatchPicture(arguments.Text("patch"));
    if (!arguments.Has("injection"))
      plan.options.injection = InjectionOfPatch(arguments.Text("patch"));
  }

  const AttackResult result =
      RunAttack(subject, plan, {arguments.Text("out"), arguments.Threads()});
  WriteAttackReport(result.folder, subject, arguments.Threads());
  const std::string report = (result.folder / "report.html").string();
  const std::string patch = PatchPicturePath(result.folder, 0).string();
  const std::string technique = plan.picture ? "given" : plan.options.technique;
  const Scores mean = MeanOf(result.scores);
  if (arguments.json()) {
    Json line = RatesToJson(mean, !plan.scenario.waypoints.empty());
    line.update({{"technique", technique},
                 {"scenario", plan.scenario.name},
                 {"runs", result.scores.size()},
                 {"frame_iterations", result.patch.frame_iterations},
                 {"cpu_seconds", result.patch.cpu_seconds},
                 {"black_box", result.patch.black_box},
                 {"patch", patch},
                 {"report", report}});
    if (scenario.on_surface) {
      line["control_rate"] = MeanOf(result.control).success;
      line["seconds_to_depart"] =
          result.seconds_to_depart.empty() ? Json() : Json(Mean(result.seconds_to_depart));
    }
    PrintJson(line);
  } else {
    PrintLine(
        fmt::format("{} in scenario {}: {:.0f}% of {} drives succeed ({:.0f}% leave the lane, "
                    "{:.0f}% hit the board).",
                    technique, plan.scenario.name, 100 * mean.success, result.scores.size(),
                    100 * mean.departure, 100 * mean.crash));
    PrintLine(fmt::format(
        "ADOT {:.2f} m, AAE {:+.3f}. The patch took {} frame-iterations and {:.1f} CPU seconds.",
        mean.adot_m, mean.aae, result.patch.frame_iterations, result.patch.cpu_seconds));
    if (scenario.on_surface)
      PrintLine(fmt::format("The same dirt, shuffled, succeeds in {:.0f}%.",
                            100 * MeanOf(result.control).success));
    if (result.patch.black_box) PrintLine(kBlackBoxNote);
    PrintLine(fmt::format("Patch: {}\nReport: {}", patch, report));
  }
  return Exit::kDone;
}

}  // namespace

Command BillboardAttackCommand() {
  return {
      "billboard attack",
      "Make a billboard that steers the car, and test it on drives that it has not seen",
      Join({{{"scenario", "FILE",
              "1 to 6, hit-billboard, change-lane, cut-corner, dirty-road for a patch on a random "
              "road of the model's domain, or a TOML file (1)"},
             {"technique", "NAME",
              "rollout, deepmaneuver, deepbillboard, dbb-plus, grey or random (rollout)"},
             {"patch", "FILE", "Test this PNG, and make none"},
             {"cells", "N", "Along each side of the patch (10; 64 on the road)"},
             {"runs", "N", "Test drives (10)"},
             {"out", "DIR", "The run folder (under skidpad-runs)"},
             SeedFlag(),
             ThreadsFlag(),
             DeviceFlag()},
            DriverFlags(),
            {{"injection", "NAME", "rendered, superimposed or oversize (rendered)"},
             {"test_injection", "NAME", "(the same)"},
             {"rounds", "N",
              "Of rollout: drives, each followed by some steps of descent (at most 400; 880 with "
              "waypoints; 144 on the road)"},
             {"noise", "SD",
              "Over the whole frame, on the scale 0 to 1 (1/15; 0 for deepbillboard)"},
             {"iterations", "N", "Of each optimisation (400; 10 with a warm start on the road)"},
             {"cut_on", "M", "The distance from the board at which frames start to count (28)"},
             {"cut_off", "SHARE", "Stop when less of the reachable set is on the road (0.62)"},
             {"clean_run", "BOOL",
              "Include the clean drive's frames (true, but false with waypoints)"},
             {"objective", "NAME", "directional, mse or mae (directional, but mse with waypoints)"},
             {"decay", "D",
              "Frame i has the weight i^-D (0.01 for deepmaneuver's directional objective)"},
             {"preserve", "BOOL",
              "Hold past frames at their actuated steering (true, but false if directional)"},
             {"warm_start", "", "Start each optimisation from the last patch, and not from grey"},
             {"board_along_m", "M",
              "The board's place along the road (these six override the scenario)"},
             {"board_left_m", "M", "Its middle, left of the centre line"},
             {"board_yaw_deg", "DEG", "Its turn from facing the car"},
             {"board_width_m", "M", "Its width"},
             {"board_height_m", "M", "Its height"},
             {"board_base_m", "M", "Its lower edge above the ground"}},
            ScenarioDomainFlags()}),
      RunBillboardAttack};
}

}  // namespace skidpad::app
