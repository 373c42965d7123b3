#include <nlohmann/json.hpp>
#include <set>

#include "commands.h"
#include "console.h"
#include "sharing.h"
#include "skidpad/base/files.h"
#include "skidpad/base/host.h"
#include "skidpad/base/table.h"
#include "skidpad/base/toml.h"
#include "skidpad/methods/roads/contest.h"
#include "skidpad/methods/roads/contest_report.h"
#include "skidpad/methods/roads/guarded_generator.h"
#include "skidpad/methods/roads/sbft_results.h"

namespace skidpad::app {
namespace {

// The paper's set-ups, with its three hours restated as about the drives that they allowed.
struct Preset {
  std::string_view driver;
  std::string_view domain;
  double simulations;
  int repetitions;
};
constexpr std::array<std::string_view, 2> kPresetNames{"sbft-beamng", "sbft-dave2"};
constexpr std::array kPresets{
    Preset{"planner", "rules = 'sbft'\nrisk = 0.7\nspeed_limit = 70\noob_tolerance = 0.85", 300, 6},
    Preset{"pilotnet", "rules = 'sbft'\nspeed_limit = 25\noob_tolerance = 0.1\ndusk = 0", 150, 5}};

ContestSubject SubjectOf(const Arguments& arguments, const SubjectName& name,
                         const Preset& preset) {
  const Json toml = ParseToml(preset.domain, "preset");
  std::vector<Fields> layers{Fields(toml, "preset", kDomainKeys)};
  layers.insert(layers.end(), arguments.DomainLayers().begin(), arguments.DomainLayers().end());
  const Subject subject = LoadSubject(name);
  return {subject.Label(), subject, subject.DomainWith(layers),
          arguments.GivenBudget().value_or(Budget{Budget::Unit::kSimulations, preset.simulations}),
          arguments.For("repetitions").Integer("repetitions", {1, 10'000}, preset.repetitions)};
}

std::vector<ContestSubject> ReadSubjects(const Arguments& arguments) {
  const std::vector<std::size_t> presets = arguments.Choices("preset", kPresetNames);
  std::vector<std::string> drivers;
  if (arguments.Has("driver") || presets.empty()) {
    const std::string given = arguments.Driver().driver;
    drivers = std::filesystem::exists(given) ? std::vector{given} : SplitCells(given, ',');
    if (drivers.empty()) arguments.For("driver").Reject("driver", "names no driver");
  }
  if (presets.size() > 1 && !drivers.empty())
    arguments.For("driver").Reject("driver", "can replace the driver of one preset, not of two");
  std::vector<ContestSubject> subjects;
  subjects.reserve(drivers.size() + presets.size());
  for (const std::string& driver : drivers) {
    subjects.push_back(SubjectOf(arguments, {driver, arguments.Text("card")},
                                 presets.empty() ? Preset{"", "", 300, 10} : kPresets[presets[0]]));
  }
  for (const std::size_t i : drivers.empty() ? presets : std::vector<std::size_t>())
    subjects.push_back(SubjectOf(arguments, {std::string(kPresets[i].driver)}, kPresets[i]));
  return subjects;
}

std::vector<GeneratorEntry> ReadGenerators(const Arguments& arguments) {
  std::vector<GeneratorEntry> chosen;
  std::set<std::string> addresses;
  for (const Json& item :
       arguments.Has("generators") ? arguments.For("generators").Value("generators") : Json()) {
    for (const std::string& word :
         SplitCells(item.is_string() ? item.get<std::string>() : ToText(item), ',')) {
      GeneratorEntry entry = FindRoadGenerator(word);
      const bool has_address = word.find(':') != std::string::npos;
      if (!addresses.insert(has_address ? word : std::string(entry.name)).second) continue;
      if (std::ranges::count(chosen, entry.name, &GeneratorEntry::name) > 0)
        arguments.For("generators")
            .Reject("generators", fmt::format("two are called {}", entry.name));
      chosen.push_back(std::move(entry));
    }
  }
  return chosen.empty() ? std::vector(RoadGenerators().begin(), RoadGenerators().end()) : chosen;
}

Binning ReadBinning(const Arguments& arguments) {
  return arguments.For("bins").Choice<Binning>("bins", kBinningNames, Binning::kPooled);
}

void Print(std::span<const Standings> subjects, Binning binning,
           const std::filesystem::path& report, bool json) {
  for (const std::string& problem : ContestProblems(subjects)) PrintNote(problem);
  if (!json) {
    for (const ResultsTable& table : ContestTables(subjects, binning)) PrintLine(ToMarkdown(table));
    if (!report.empty()) PrintLine("Report: " + report.string());
    return;
  }
  for (const Standings& standings : subjects) {
    for (const Entrant& entrant : standings.entrants) {
      const EntrantMeans means(standings, entrant);
      PrintJson(
          {{"generator", entrant.generator},
           {"driver", standings.subject},
           {"repetitions", entrant.repetitions.size()},
           {"ended_early", entrant.repetitions.size() -
                               std::ranges::count(entrant.repetitions, "", &Repetition::problem)},
           {"tests", means.tests},
           {"simulations", means.simulations},
           {"valid_share", means.valid_share},
           {"failures", means.failures},
           {"excused_failures", means.excused},
           {"left", means.left},
           {"right", means.right},
           {"sparseness", OrNull(means.sparseness)},
           {"bins", NameOf(binning, kBinningNames)},
           {"cells", means.cells},
           {"coverage", means.coverage},
           {"final_score", FinalScore(subjects, entrant.generator)},
           {"report", report.empty() ? Json() : Json(report.string())}});
    }
  }
}

Exit EndContest() {
  if (GuardedGenerator::AnyLeftRunning() && CurrentHost() == nullptr) {
    FlushResults();
    std::_Exit(0);
  }
  return Exit::kDone;
}

Exit Compete(const Arguments& arguments) {
  ContestOptions options{
      .generators = ReadGenerators(arguments),
      .subjects = ReadSubjects(arguments),
      .binning = ReadBinning(arguments),
      .sbft_files = arguments.Switch("sbft_files"),
      .patience_s =
          arguments.For("patience").Number("patience", {0.001, 1e6}, ContestOptions().patience_s),
      .seed = arguments.Seed(),
      .threads = arguments.Threads(),
      .folder = arguments.Text("out")};
  if (ShareOut(arguments, kContestCommand, [&] { return JobsOf(options); })) return EndContest();
  const ContestResult result = [&] {
    ProgressBar progress;
    options.on_progress = [&](double share_done) { progress.Update(share_done); };
    return RunContest(options);
  }();
  std::vector<std::pair<std::string, std::string>> settings{{"Seed", std::to_string(options.seed)}};
  for (const ContestSubject& one : options.subjects) {
    settings.emplace_back(
        one.label, fmt::format("budget {}, {} rules, {} km/h, tolerance {}{}", one.budget.Text(),
                               NameOf(one.domain.rules, kRulesNames), one.domain.speed_limit_kmh,
                               one.domain.oob_tolerance,
                               one.subject.model ? "" : fmt::format(", risk {}", one.domain.risk)));
    for (const std::string& caveat : one.subject.Caveats())
      settings.emplace_back(one.label, caveat);
  }
  Print(result.standings, options.binning,
        WriteContestReport(result.folder, result.standings, options.binning, settings),
        arguments.json());
  return EndContest();
}

Exit Score(const Arguments& arguments) {
  const Binning binning = ReadBinning(arguments);
  const auto rules = arguments.For("rules").Choice<Rules>("rules", kRulesNames, Rules::kSbft);
  const std::filesystem::path out = arguments.Text("out");
  if (!out.empty()) {
    for (const char* name : {"report.html", "tables"}) CheckFileIsNew(out / name);
  }
  SbftResults results = ReadSbftResults(arguments.Text("results"), rules, arguments.Threads());
  PrintSkipped(results.skipped);
  std::vector<Standings> subjects;
  subjects.reserve(results.by_subject.size());
  for (auto& [subject, entrants] : results.by_subject)
    subjects.emplace_back(subject, std::move(entrants), binning);
  Print(subjects, binning,
        out.empty() ? out
                    : WriteContestReport(out, subjects, binning,
                                         {{"Results", arguments.Text("results")},
                                          {"Rules", std::string(NameOf(rules, kRulesNames))}}),
        arguments.json());
  return Exit::kDone;
}

Flag BinsFlag() {
  return {"bins", "NAME", "pooled, over the range of all failures, or fixed (pooled)"};
}

}  // namespace

Command RoadsCompeteCommand() {
  return {
      std::string(kContestCommand), "Compare road generators as the SBFT competition does",
      Join({{{"generators", "A,B", "(all; see 'skidpad roads search --help')"},
             {"driver", "DRIVER", "One driver, or several with commas (dave2)"},
             {"card", "FILE", "The model's card, if it is not the .toml file beside the model"},
             {"preset", "A,B", "The paper's set-ups: sbft-beamng, sbft-dave2 or both"},
             {"repetitions", "N", "(10)"},
             {"budget", "BUDGET", "For each repetition: simulations, or a time such as 90s (300)"},
             BinsFlag(),
             {"sbft_files", "", "Also write the competition's result files, under sbft"},
             {"patience", "S", "How long a generator may take over one batch (120)"},
             {"out", "DIR", "The contest's folder; what is there is resumed (under skidpad-runs)"},
             SeedFlag(),
             ThreadsFlag()},
            SharingFlags(),
            DomainFlags()}),
      Compete};
}

Command RoadsScoreCommand() {
  return {"roads score",
          "Score result folders of the SBFT competition's pipeline",
          {{"results", "DIR", "A folder with runs of test.NNNN.json files, at any depth", true},
           BinsFlag(),
           {"rules", "NAME", "By which the features are cut out (sbft)"},
           {"out", "DIR", "Where to write a report and the tables"},
           ThreadsFlag()},
          Score};
}

}  // namespace skidpad::app
