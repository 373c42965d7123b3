#include "commands.h"
#include "console.h"
#include "skidpad/base/escape.h"
#include "skidpad/base/files.h"
#include "skidpad/base/text.h"
#include "skidpad/drivers/calibration.h"
#include "skidpad/report/results_table.h"

namespace skidpad::app {
namespace {

std::vector<RecordingSet> ReadSets(const Arguments& arguments) {
  const Domain domain = LoadSubject({"planner"}).DomainWith(arguments.DomainLayers());
  const std::filesystem::path roads = arguments.Text("roads");
  if (Lowercase(roads.extension().string()) == ".toml")
    return ReadRecordingList(roads, arguments.Text("data"), domain);
  return {ReadRecordings({roads, arguments.Text("drives"), arguments.Text("source")}, domain)};
}

void LeaveOut(const Arguments& arguments, std::vector<RecordingSet>& sets) {
  std::vector<std::string_view> names;
  names.reserve(sets.size());
  for (const RecordingSet& set : sets) names.push_back(set.name);
  for (const std::size_t i : arguments.Choices("leave_out", names)) sets[i].weight = 0;
  if (arguments.Has("leave_out") && std::ranges::max(sets, {}, &RecordingSet::weight).weight == 0)
    arguments.For("leave_out").Reject("leave_out", "leaves no set to fit to");
}

void Print(const std::vector<RecordingSet>& sets, const std::vector<Fidelity>& fidelities,
           bool held_out, bool json) {
  ResultsTable table{held_out ? "On held-out roads" : "On all roads",
                     "The planner beside the recordings.",
                     {"Set", "Roads", "Recorded failures", "Failures", "Cut inside", "Left", "AUC",
                      "Same verdict", "Paths", "Sideways, m", "Speed, m/s"}};
  for (std::size_t i = 0; i < sets.size(); ++i) {
    const Fidelity& one = fidelities[i];
    if (json) {
      PrintJson({{"set", sets[i].name},
                 {"held_out", held_out || sets[i].weight == 0},
                 {"roads", one.roads},
                 {"recorded_failures", one.recorded_failures},
                 {"failures", one.failures},
                 {"inside_failures", one.inside_failures},
                 {"left_failures", one.left_failures},
                 {"auc", OrNull(one.auc)},
                 {"agreement", one.agreement},
                 {"paths", one.paths},
                 {"lateral_error_m", OrNull(one.lateral_error_m)},
                 {"speed_error_mps", OrNull(one.speed_error_mps)}});
    }
    table.rows.push_back({sets[i].name + (sets[i].weight == 0 ? ", left out" : ""),
                          std::to_string(one.roads), std::to_string(one.recorded_failures),
                          std::to_string(one.failures), std::to_string(one.inside_failures),
                          std::to_string(one.left_failures), Decimal(one.auc, 3),
                          Percent(one.agreement), std::to_string(one.paths),
                          Decimal(one.lateral_error_m, 2), Decimal(one.speed_error_mps, 2)});
  }
  if (!json) PrintLine(ToMarkdown(table));
}

Exit Calibrate(const Arguments& arguments) {
  const std::filesystem::path out = arguments.Text("out");
  if (!out.empty()) CheckFileIsNew(out);
  const std::string from = arguments.Text("from", "planner");
  const int folds = arguments.Has("folds") ? arguments.For("folds").Integer("folds", {2, 100}) : 0;
  CalibrationOptions options{
      .start = from == "scratch" ? UnfittedPlannerTuning() : PlannerNamed(from),
      .generations = arguments.For("generations")
                         .Integer("generations", {1, 1e5}, CalibrationOptions().generations),
      .seed = arguments.Seed(),
      .threads = arguments.Threads()};
  std::vector<RecordingSet> sets = ReadSets(arguments);
  LeaveOut(arguments, sets);
  for (const RecordingSet& set : sets) PrintSkipped(set.skipped);

  std::vector<Fidelity> held_out;
  PlannerTuning tuning = options.start;
  {
    ProgressBar progress;
    const double total = options.generations * (folds + (out.empty() ? 0 : 1));
    options.on_generation = [&, done = 0]() mutable { progress.Update(++done / total); };
    if (!out.empty()) {
      tuning = CalibratePlanner(sets, options);
      WriteFileAtomically(out, ToText(tuning));
    }
    if (folds > 0) held_out = CrossValidatePlanner(sets, options, folds);
  }
  if (folds > 0) Print(sets, held_out, true, arguments.json());
  if (folds == 0 || !out.empty())
    Print(sets, MeasureFidelity(sets, tuning, options.threads), false, arguments.json());
  if (!out.empty()) PrintNote(fmt::format("Use it with --driver {}", ShellQuote(out.string())));
  return Exit::kDone;
}

}  // namespace

Command TrainPlannerCommand() {
  return {
      "train planner", "Fit the planner to recorded verdicts and drives, or measure its fit",
      Join({{{"roads", "ROADS", "Roads with outcomes, or a TOML file of [[recordings]]", true},
             {"drives", "FILE", "JSON Lines of id and samples, each [time, x, y, speed]"},
             SourceFlag(),
             {"data", "DIR", "Where a TOML file's paths start (beside it)"},
             {"out", "FILE", "The .toml file to write; without it nothing is kept"},
             {"from", "FILE", "Where the fit starts: planner, scratch, or such a file (planner)"},
             {"folds", "N", "Also measure by cross-validation"},
             {"leave_out", "A,B", "Sets that are only measured. Use it with --from scratch"},
             {"generations", "N", "Of the search (120)"},
             SeedFlag(),
             ThreadsFlag()},
            DomainFlags()}),
      Calibrate};
}

}  // namespace skidpad::app
