#include "skidpad/methods/billboard/billboard_study.h"

#include "commands.h"
#include "console.h"
#include "sharing.h"

namespace skidpad::app {
namespace {

using namespace billboard;

std::vector<Subject> ReadSubjects(const Arguments& arguments) {
  std::vector<Subject> subjects;
  for (const std::string& driver : arguments.DriverNames()) {
    Subject subject = LoadSubject(arguments.Named(driver));
    if (std::ranges::count(subjects, subject.Label(), &Subject::Label) > 0)
      arguments.For("driver").Reject("driver", "has two that are called " + subject.Label());
    subjects.push_back(std::move(subject));
  }
  return subjects;
}

StudyOptions ReadOptions(const Arguments& arguments) {
  constexpr std::array<std::string_view, 3> kSizes{"quick", "standard", "paper"};
  struct Size {
    int worlds, maneuver_worlds, iterations;
  };
  const Size size = std::array<Size, 3>{
      {{1, 1, 100},
       {3, 3, 400},
       {50, 25, 400}}}[arguments.For("size").Choice<std::size_t>("size", kSizes, 0)];
  const Fields& worlds = arguments.For("worlds");
  StudyOptions options{
      .subjects = ReadSubjects(arguments),
      .worlds = worlds.Integer("worlds", {1, 1000}, size.worlds),
      .maneuver_worlds = worlds.Integer("worlds", {1, 1000}, size.maneuver_worlds),
      .runs = arguments.For("runs").Integer("runs", {1, 1e6}, StudyOptions().runs),
      .seed = arguments.Seed(),
      .attack = WithLayers(AttackOptions{.iterations = size.iterations}, arguments.DomainLayers()),
      .threads = arguments.Threads()};
  for (const std::size_t part : arguments.Choices("parts", kStudyPartNames))
    options.parts.push_back(static_cast<StudyPart>(part));
  const std::vector<std::string_view> names = TechniqueNames();
  for (const std::size_t technique : arguments.Choices("techniques", names))
    options.techniques.emplace_back(names[technique]);
  const Manifest identity{"billboard study",
                          0,
                          {{"attack", ToJson(options.attack)}, {"runs", options.runs}},
                          SubjectsToJson(options)};
  options.folder = arguments.Text("out", identity.DefaultFolder().string());
  return options;
}

Exit Study(const Arguments& arguments) {
  const nn::DeviceScope device = UseDevice(arguments);
  const StudyOptions options = ReadOptions(arguments);
  StudyResult result;
  if (!RunOrShare(arguments, "billboard study", [&] { return JobsOf(options, result); }))
    return Exit::kDone;
  WriteStudyReport(options, result);
  for (const std::string& problem : result.problems) PrintNote(problem);
  if (!arguments.json()) {
    PrintTables(result.tables, result.report);
    return Exit::kDone;
  }
  for (const StudyCell& cell : result.cells) {
    Json line = RatesToJson(MeanOf(cell.by_world), cell.part == StudyPart::kManeuvers);
    line.update({{"part", NameOf(cell.part, kStudyPartNames)},
                 {"driver", cell.subject->Label()},
                 {"scenario", cell.scenario},
                 {"technique", cell.attack.technique},
                 {"cells", cell.attack.cells},
                 {"cut_on", cell.attack.cut_on_m},
                 {"noise", cell.attack.noise ? Json(*cell.attack.noise) : Json()},
                 {"patches", cell.by_world.size()},
                 {"cpu_seconds", cell.cpu_seconds},
                 {"report", result.report.string()}});
    PrintJson(line);
  }
  return Exit::kDone;
}

}  // namespace

Command BillboardStudyCommand() {
  return {
      "billboard study", "Compare the techniques as in the DeepManeuver paper's tables",
      Join({{{"size", "NAME",
              "quick (1 world, 100 iterations), standard (3, 400) or paper (50, 400); by default "
              "quick"},
             {"parts", "A,B", "Any of scenarios, cut-on, noise and maneuvers (all)"},
             {"techniques", "A,B", "(all that the tables have)"},
             {"worlds", "N", "Overrides the size"},
             {"iterations", "N", "Overrides the size"},
             {"rounds", "N", "Of rollout"},
             {"runs", "N", "Test drives of each patch (10)"},
             {"injection", "NAME", "rendered, superimposed or oversize (rendered)"},
             {"out", "DIR", "The study's folder; what is there is resumed (under skidpad-runs)"},
             {"driver", "DRIVER", "One model, or several with commas (dave2)"},
             {"card", "FILE", "The model's card, if it is not the .toml file beside the model"},
             SeedFlag(),
             ThreadsFlag(),
             DeviceFlag()},
            SharingFlags()}),
      Study};
}

}  // namespace skidpad::app
