#include <nlohmann/json.hpp>
#include <set>

#include "commands.h"
#include "console.h"
#include "sharing.h"
#include "skidpad/base/table.h"
#include "skidpad/base/toml.h"
#include "skidpad/drivers/planner.h"
#include "skidpad/methods/roads/contest.h"
#include "skidpad/methods/roads/contest_report.h"
#include "standings.h"

namespace skidpad::app {
namespace {

// With the paper's five or six, no test of 28 pairs can survive Holm's correction.
constexpr int kRepetitions = 20;

// The paper's set-ups, with its three hours restated as about the drives that they allowed.
struct Preset {
  std::string_view driver;
  std::string_view domain;
  double simulations;
};
constexpr std::array<std::string_view, 2> kPresetNames{"sbft-beamng", "sbft-dave2"};
constexpr std::array kPresets{
    Preset{"planner", "rules = 'sbft'\nrisk = 0.7\nspeed_limit = 70\noob_tolerance = 0.85", 300},
    Preset{"pilotnet-sbft", "rules = 'sbft'\nspeed_limit = 25\noob_tolerance = 0.1\ndusk = 0",
           150}};

ContestSubject SubjectOf(const Arguments& arguments, const SubjectName& name,
                         const Preset& preset) {
  const Json toml = ParseToml(preset.domain, "preset");
  std::vector<Fields> layers{Fields(toml, "preset", DomainKeys())};
  layers.insert(layers.end(), arguments.DomainLayers().begin(), arguments.DomainLayers().end());
  const Subject subject = LoadSubject(name);
  // A contest of version 1 keeps that planner's runs under the name that it had then.
  const bool is_resumed = name.driver == kFirstPlanner && arguments.Has("out") &&
                          !std::filesystem::exists(arguments.Text("out") + "/runs/planner-1") &&
                          std::filesystem::exists(arguments.Text("out") + "/runs/planner") &&
                          arguments.Driver().driver == kFirstPlanner;
  return {is_resumed ? "planner" : subject.Label(), subject, subject.DomainWith(layers),
          arguments.GivenBudget().value_or(Budget{Budget::Unit::kSimulations, preset.simulations}),
          arguments.For("repetitions").Integer("repetitions", {1, 10'000}, kRepetitions)};
}

std::vector<ContestSubject> ReadSubjects(const Arguments& arguments) {
  const std::vector<std::size_t> presets = arguments.Choices("preset", kPresetNames);
  const std::vector<std::string> drivers = arguments.Has("driver") || presets.empty()
                                               ? arguments.DriverNames()
                                               : std::vector<std::string>();
  if (presets.size() > 1 && !drivers.empty())
    arguments.For("driver").Reject("driver", "can replace the driver of one preset, not of two");
  std::vector<ContestSubject> subjects;
  subjects.reserve(drivers.size() + presets.size());
  for (const std::string& driver : drivers) {
    subjects.push_back(SubjectOf(arguments, arguments.Named(driver),
                                 presets.empty() ? Preset{"", "", 300} : kPresets[presets[0]]));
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
    for (const std::string& word : SplitCells(PlainText(item), ',')) {
      GeneratorEntry entry = arguments.Generator(word);
      const bool has_address = word.find(':') != std::string::npos;
      if (!addresses.insert(has_address ? word : std::string(entry.name)).second) continue;
      if (std::ranges::count(chosen, entry.name, &GeneratorEntry::name) > 0)
        arguments.For("generators")
            .Reject(
                "generators",
                fmt::format("two are called {}. Rename one, as in NAME=file.py:Class", entry.name));
      chosen.push_back(std::move(entry));
    }
  }
  return chosen.empty() ? std::vector(RoadGenerators().begin(), RoadGenerators().end()) : chosen;
}

Exit Compete(const Arguments& arguments) {
  const ContestOptions options{
      .generators = ReadGenerators(arguments),
      .subjects = ReadSubjects(arguments),
      .binning = ReadBinning(arguments),
      .sbft_files = arguments.Switch("sbft_files"),
      .patience_s =
          arguments.For("patience").Number("patience", {0.001, 1e6}, ContestOptions().patience_s),
      .seed = arguments.Seed(),
      .folder = arguments.Text("out")};
  ContestResult result;
  if (!RunOrShare(arguments, kContestCommand, [&] { return JobsOf(options, result); }))
    return Exit::kDone;
  const std::vector<Standings> standings = result.Ranked(options);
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
  PrintStandings(standings, options.binning,
                 WriteContestReport(result.folder, standings, options.binning, settings),
                 arguments.json());
  RequireJudged(standings);
  return Exit::kDone;
}

}  // namespace

Command RoadsCompeteCommand() {
  return {
      std::string(kContestCommand), "Compare road generators as the SBFT competition does",
      Join({{{"generators", "A,B",
              "Names as in 'roads search', or [NAME=]file.py:Class[@PYTHON] (all)"},
             {"driver", "DRIVER", "One driver, or several with commas (dave2)"},
             {"card", "FILE", "The model's card, if it is not the .toml file beside the model"},
             {"preset", "A,B", "The paper's set-ups: sbft-beamng, sbft-dave2 or both"},
             {"repetitions", "N", "(20)"},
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

}  // namespace skidpad::app
