#include "skidpad/workflows/regress.h"

#include "commands.h"
#include "console.h"

namespace skidpad::app {
namespace {

void PrintRegression(const Regression& regression, bool json) {
  constexpr std::size_t kListed = 10;
  std::vector<std::pair<std::string, std::string>> new_failures;  // Files and titles.
  for (const Rerun& rerun : regression.reruns) {
    if (rerun.shift == Shift::kNewlyFailing) new_failures.emplace_back(rerun.file, rerun.title);
  }
  if (json) {
    PrintJson(ToJson(regression));
    return;
  }
  PrintLine(regression.judgement.Line());
  if (!regression.changes.empty()) PrintLine("\n" + ToMarkdown(ChangesTable(regression.changes)));
  PrintLine(fmt::format(
      "{} fixed, {} still failing, {} newly failing, {} still passing, {} flipped on a hair.",
      regression.Count(Shift::kFixed), regression.Count(Shift::kStillFailing), new_failures.size(),
      regression.Count(Shift::kStillPassing), regression.Count(Shift::kOnAHair)));
  for (const auto& [file, title] :
       std::span(new_failures).first(std::min(kListed, new_failures.size())))
    PrintLine(fmt::format("  {}: {}", file, title));
  for (const NewTrouble& trouble : regression.new_trouble)
    PrintLine(fmt::format("  {}: its own search, {}", trouble.files[0].string(), trouble.where));
  if (!regression.rig.changed) PrintLine("This is the same model that the earlier run tested.");
  std::ranges::for_each(regression.caveats, PrintLine);
  std::ranges::for_each(regression.untested, PrintLine);
  PrintLine("Report: " + regression.Report().string());
}

Exit RunRegress(const Arguments& arguments) {
  RegressOptions options = RegressOptionsOf(arguments);
  options.on_start = PrintNote;
  const Regression regression = Regress(WithProgress(options));
  PrintRegression(regression, arguments.json());
  return ExitFor(regression.judgement);
}

}  // namespace

Command RegressCommand() {
  return {
      "regress", "Compare a new model with the one that a run tested, as a gate",
      Join({{RunArgument()},
            DriverFlags(),
            {{"max_margin_loss", "M", "How much of its mean margin it may lose (0.05)"},
             {"max_new_crossings", "SHARE",
              "Of the roads, on which it may newly cross the line (0.05)"},
             {"max_speed_loss", "SHARE", "How much slower it may be (0.1)"},
             {"max_new_failures", "N",
              "How many newly failing cases still pass (of roads, as many as chance explains)"},
             {"passes", "N", "How many of the run's passes to rerun (200)"},
             {"budget", "BUDGET",
              "Simulations such as 500, or a time such as 90s (all cases, and a search)"},
             {"out", "DIR",
              "The new run's folder; an earlier one moves into DIR/earlier (under skidpad-runs)"},
             StopEarlyFlag(),
             SeedFlag(),
             ThreadsFlag()},
            DomainFlags()}),
      RunRegress};
}

}  // namespace skidpad::app
