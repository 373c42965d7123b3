#include "skidpad/workflows/regress.h"

#include "commands.h"
#include "console.h"

namespace skidpad::app {
namespace {

void PrintRegression(const Regression& regression, bool json) {
  constexpr std::size_t kListed = 10;
  std::vector<const Rerun*> new_failures;
  for (const Rerun& rerun : regression.reruns) {
    if (rerun.change == Change::kNewlyFailing) new_failures.push_back(&rerun);
  }
  if (json) {
    Json line{
        {"not_run", regression.not_run},           {"subject_changed", regression.rig.changed},
        {"caveats", regression.rig.caveats},       {"cases", Json::array()},
        {"report", regression.Report().string()},  {"junit", regression.Junit().string()},
        {"summary", regression.Summary().string()}};
    for (std::size_t i = 0; i < kChangeKeys.size(); ++i)
      line[kChangeKeys[i]] = regression.Count(static_cast<Change>(i));
    for (const Rerun* rerun : new_failures) line["cases"].push_back(rerun->file.string());
    PrintJson(line);
    return;
  }
  PrintLine(regression.verdict + ".");
  PrintLine(fmt::format("{} fixed, {} still failing, {} newly failing, {} still passing.",
                        regression.Count(Change::kFixed), regression.Count(Change::kStillFailing),
                        new_failures.size(), regression.Count(Change::kStillPassing)));
  for (const Rerun* rerun : std::span(new_failures).first(std::min(kListed, new_failures.size())))
    PrintLine(fmt::format("  {}: {}", rerun->file.string(), rerun->title));
  for (const std::string& note : regression.notes) PrintLine(note);
  PrintLine("Report: " + regression.Report().string());
}

Exit RunRegress(const Arguments& arguments) {
  RegressOptions options{.baseline = arguments.Text("run"),
                         .subject = arguments.Driver(""),
                         .overrides = arguments.DomainLayers(),
                         .budget = arguments.GivenBudget(),
                         .seed = arguments.Seed(),
                         .run = {arguments.Text("out"), arguments.Threads()}};
  if (arguments.Has("passes")) options.passes = arguments.For("passes").Unsigned("passes");
  if (arguments.Has("max_new_failures"))
    options.max_new_failures = arguments.For("max_new_failures").Unsigned("max_new_failures");
  const Regression regression = [&] {
    ProgressBar progress;
    options.run.on_progress = [&](double share_done, const Tally&) { progress.Update(share_done); };
    return Regress(options);
  }();
  PrintRegression(regression, arguments.json());
  if (!regression.passed) return Exit::kGateFailed;
  // A gate that could not judge a case has not been passed.
  const auto unjudged = std::ranges::find(regression.reruns, Change::kNotJudged, &Rerun::change);
  if (unjudged == regression.reruns.end()) return Exit::kDone;
  PrintNote("skidpad: " + regression.notes.back());
  return unjudged->outcome.verdict == Verdict::kError ? Exit::kToolError : Exit::kBadInput;
}

}  // namespace

Command RegressCommand() {
  return {"regress", "Rerun a run's failures and some of its passes on a new model, as a gate",
          Join({{RunArgument()},
                DriverFlags(),
                {{"max_new_failures", "N", "How many newly failing cases still pass (0)"},
                 {"passes", "N", "How many of the run's passes to rerun (200)"},
                 {"budget", "BUDGET", "Simulations such as 500, or a time such as 90s (all cases)"},
                 {"out", "DIR", "The new run's folder (under skidpad-runs)"},
                 SeedFlag(),
                 ThreadsFlag()},
                DomainFlags()}),
          RunRegress};
}

}  // namespace skidpad::app
