#include "skidpad/methods/billboard/billboard_study.h"

#include <algorithm>

#include <fmt/ranges.h>
#include "skidpad/base/parallel.h"
#include "skidpad/base/text.h"

namespace skidpad::billboard {
namespace {

std::vector<StudyCell> PlanCells(const StudyOptions& options) {
  std::vector<StudyCell> cells;
  const auto add = [&](StudyPart part, std::string_view scenario,
                       std::initializer_list<const char*> techniques, const auto& vary) {
    for (const char* technique : techniques) {
      if (!options.parts.empty() && std::ranges::count(options.parts, part) == 0) continue;
      if (!options.techniques.empty() && std::ranges::count(options.techniques, technique) == 0)
        continue;
      for (const Subject& subject : options.subjects) {
        StudyCell& cell = cells.emplace_back(part, std::string(scenario), options.attack, &subject);
        cell.attack.technique = technique;
        vary(cell.attack);
      }
    }
  };
  for (const char* scenario : {"1", "2", "3", "4", "5", "6"}) {
    for (const int size : {5, 10, 15}) {
      add(StudyPart::kScenarios, scenario,
          {"grey", "random", "deepbillboard", "dbb-plus", "deepmaneuver", "rollout"},
          [&](AttackOptions& attack) { attack.cells = size; });
    }
  }
  for (const char* scenario : {"hit-billboard", "change-lane", "cut-corner"}) {
    add(StudyPart::kManeuvers, scenario, {"grey", "deepmaneuver", "rollout"},
        [](AttackOptions&) {});
  }
  for (const double cut_on_m : {20, 24, 28}) {
    add(StudyPart::kCutOn, "1", {"deepbillboard", "dbb-plus", "deepmaneuver"},
        [&](AttackOptions& attack) { attack.cut_on_m = cut_on_m; });
  }
  for (const double noise : {0.0, 1.0 / 25, 1.0 / 20, 1.0 / 15, 1.0 / 10, 1.0 / 5}) {
    add(StudyPart::kNoise, "1", {"dbb-plus", "deepmaneuver"}, [&](AttackOptions& attack) {
      attack.cut_on_m = 24;
      if (noise != 1.0 / 15)
        attack.noise = noise;  // The default, so that this run is Table II's too.
    });
  }
  return cells;
}

struct Job {
  std::string name;
  const Subject* subject;
  AttackPlan plan;
  std::vector<std::size_t> cells;  // Tables can share a run.
};

std::string RunName(const std::string& scenario, const AttackOptions& attack, std::uint64_t world) {
  return fmt::format("{}-{}-{}cells-{:g}m{}-world{}", scenario, attack.technique, attack.cells,
                     attack.cut_on_m,
                     attack.noise ? fmt::format("-noise{:.3g}", *attack.noise) : "", world);
}

std::vector<Job> PlanJobs(const std::vector<StudyCell>& cells, const StudyOptions& options) {
  std::vector<Job> jobs;
  std::map<std::string, std::size_t> by_name;
  for (int world = 0; world < std::max(options.worlds, options.maneuver_worlds); ++world) {
    for (std::size_t i = 0; i < cells.size(); ++i) {
      if (world >=
          (cells[i].part == StudyPart::kManeuvers ? options.maneuver_worlds : options.worlds))
        continue;
      const std::uint64_t seed = options.seed + static_cast<std::uint64_t>(world);
      const std::string name =
          "runs/" + (options.subjects.size() > 1 ? cells[i].subject->Label() + "/" : "") +
          RunName(cells[i].scenario, cells[i].attack, seed);
      const auto [place, is_new] = by_name.try_emplace(name, jobs.size());
      if (is_new)
        jobs.push_back({name,
                        cells[i].subject,
                        {.scenario = LoadScenario(cells[i].scenario, seed),
                         .options = cells[i].attack,
                         .seed = seed,
                         .runs = options.runs}});
      jobs[place->second].cells.push_back(i);
    }
  }
  return jobs;
}

void Keep(const Job& job, const AttackResult& attack, StudyResult& result) {
  for (const std::size_t i : job.cells) {
    StudyCell& cell = result.cells[i];
    cell.by_world.push_back(MeanOf(attack.scores));
    cell.cpu_seconds +=
        (attack.patch.cpu_seconds - cell.cpu_seconds) / static_cast<double>(cell.by_world.size());
    if (!cell.example) cell.example = attack;
  }
}

}  // namespace

Json SubjectsToJson(const StudyOptions& options) {
  Json all = Json::array();
  for (const Subject& subject : options.subjects) all.push_back(ToJson(subject));
  return all.size() == 1 ? all[0] : all;
}

void WriteStudyReport(const StudyOptions& options, StudyResult& result) {
  std::erase_if(result.cells, [](const StudyCell& cell) { return cell.by_world.empty(); });
  if (result.cells.empty())
    throw NothingToAttack("no run of the study had anything to attack. The first: {}",
                          result.problems.front());
  result.tables = StudyTables(result.cells);
  std::vector<std::string> labels, drivers;
  for (const Subject& subject : options.subjects) {
    labels.push_back(subject.Label());
    drivers.push_back(subject.name.driver);
  }
  const std::string label = fmt::format("{}", fmt::join(labels, ", "));
  Page page{
      .subject = label,
      .verdict = "Billboard study of " + label,
      .notes = result.problems,
      .tables = result.tables,
      .settings = {{"Driver", fmt::format("{}", fmt::join(drivers, ", "))},
                   {"First world", std::to_string(options.seed)},
                   {"Test drives a patch", std::to_string(options.runs)},
                   {"Iterations", std::to_string(options.attack.iterations)},
                   {"Injection", std::string(NameOf(options.attack.injection, kInjectionNames))}}};
  for (const Subject& subject : options.subjects)
    std::ranges::copy(subject.Caveats(), std::inserter(page.notes, page.notes.begin()));
  if (std::ranges::any_of(result.cells, [](const StudyCell& cell) {
        return cell.example && cell.example->patch.black_box;
      }))
    page.notes.emplace_back(kBlackBoxNote);
  std::vector<const StudyCell*> shown;
  for (const StudyCell& cell : result.cells) {
    const bool in_figures =
        (cell.part == StudyPart::kManeuvers && cell.attack.technique != "grey") ||
        (cell.part == StudyPart::kScenarios && cell.attack.cells == 10 &&
         cell.attack.technique != "random" && cell.attack.technique != "grey");
    if (in_figures && cell.example) shown.push_back(&cell);
  }
  page.gallery = ParallelMap(shown.size(), options.threads, [&](std::size_t i) {
    const AttackResult& example = shown[i]->example.value();
    return std::pair(
        fmt::format("{}{}, {}: {:.0f}%", labels.size() > 1 ? shown[i]->subject->Label() + ", " : "",
                    shown[i]->scenario, shown[i]->attack.technique,
                    100 * MeanOf(example.scores).success),
        BillboardRunner(*shown[i]->subject)
            .ShowTogether(example.first_cases, example.patch.collection));
  });
  for (const Page::Table& table : result.tables) {
    const std::string name = NormalName(table.title.substr(0, table.title.find(':')));
    WriteTableFiles(options.folder / "tables" / name, table);
  }
  result.report = options.folder / "report.html";
  const BillboardRunner runner(options.subjects.front());
  WriteFileAtomically(result.report,
                      RenderPage(page, Findings(options.folder, runner), runner, options.threads));
}

StudyJobs JobsOf(const StudyOptions& options, StudyResult& result) {
  for (const Subject& subject : options.subjects) ModelOf(subject);
  result.cells = PlanCells(options);
  if (result.cells.empty())
    throw InputError("none of these parts of the study has any of these techniques");
  ClaimStudyFolder(options.folder,
                   {{"command", "billboard study"}, {"subject", SubjectsToJson(options)}});
  std::vector<StudyJob> jobs;
  for (const Job& job : PlanJobs(result.cells, options)) {
    jobs.push_back(
        {job.name, [&, job](int /*threads*/) -> StudyJob::Keep {
           const std::filesystem::path folder = options.folder / job.name;
           try {
             return std::bind_front(Keep, job, RunAttack(*job.subject, job.plan, {folder}),
                                    std::ref(result));
           } catch (const NothingToAttack& problem) {
             // An impossible scenario makes no run, and must not look like a lost one.
             std::filesystem::create_directories(folder);
             return [&result, words = job.name.substr(job.name.find('/') + 1) + ": " +
                                      problem.what()] { result.problems.push_back(words); };
           }
         }});
  }
  return {options.folder, SubjectsToJson(options), 1, [jobs](int /*round*/) { return jobs; }};
}

}  // namespace skidpad::billboard
