#include "skidpad/methods/roads/contest.h"

#include <nlohmann/json.hpp>

#include "skidpad/base/fields.h"
#include "skidpad/methods/roads/frontier.h"
#include "skidpad/methods/roads/guarded_generator.h"
#include "skidpad/methods/roads/road_runner.h"
#include "skidpad/methods/roads/sbft_results.h"
#include "skidpad/run/run.h"

namespace skidpad {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kFinishedFile = "finished.json";

struct Job {
  std::size_t subject;
  std::size_t generator;
  int repetition;
};

Manifest ManifestOf(const ContestOptions& options) {
  Manifest manifest{std::string(kContestCommand), options.seed, Json::object(), Json::object()};
  for (const ContestSubject& one : options.subjects) {
    if (manifest.subject.contains(one.label))
      throw InputError("two subjects of the contest are both called '{}'", one.label);
    manifest.settings[one.label] = {{"domain", ToJson(one.domain)}, {"budget", one.budget.Text()}};
    manifest.subject[one.label] = ToJson(one.subject);
  }
  return manifest;
}

std::vector<Job> PlanRepetitions(const ContestOptions& options) {
  std::vector<Job> jobs;
  for (std::size_t subject = 0; subject < options.subjects.size(); ++subject) {
    for (int repetition = 0; repetition < options.subjects[subject].repetitions; ++repetition) {
      for (std::size_t generator = 0; generator < options.generators.size(); ++generator)
        jobs.push_back({subject, generator, repetition});
    }
  }
  return jobs;
}

fs::path RepetitionName(const ContestOptions& options, const Job& job) {
  return fs::path(options.subjects[job.subject].label) /
         fmt::format("{}_{}", options.generators[job.generator].name, job.repetition + 1);
}

// Under a timed budget, more threads would be more budget.
bool IsTimed(const ContestOptions& options) {
  return std::ranges::any_of(options.subjects, [](const ContestSubject& one) {
    return one.budget.unit == Budget::Unit::kSeconds;
  });
}

Repetition ReadRepetition(const fs::path& run) {
  Scorekeeper keeper;
  JournalReader journal(run);
  while (const std::optional<JournalEntry> entry = journal.Next()) {
    const RoadResult result = RoadResultFrom(entry->outcome);
    if (result.verdict == Verdict::kInvalid) {
      keeper.AddInvalid();
    } else {
      const RoadCase test = RoadCaseFrom(entry->test, run.string());
      keeper.Add(test.road, result, test.settings.rules);
    }
  }
  return keeper.Result();
}

// Resuming would run the generator again, which can take as long as it did the first time.
std::optional<Repetition> ReadFinishedJob(const fs::path& run, bool sbft_files) {
  const std::optional<Json> stored = ReadRunFile(run, kFinishedFile);
  if (!stored) return std::nullopt;
  const Fields fields(*stored, (run / kFinishedFile).string(),
                      {"tests", "generator_seconds", "sbft_files"});
  if (sbft_files && !fields.Flag("sbft_files")) return std::nullopt;
  Repetition repetition = ReadRepetition(run);
  if (repetition.tests != fields.Unsigned("tests")) return std::nullopt;
  repetition.generator_seconds = fields.Number("generator_seconds", kAnyNumber);
  repetition.frontier = ReadFrontier(run);
  return repetition;
}

// The run is the one that `roads search` makes with the same seed.
Repetition RunRepetition(const ContestOptions& options, const Job& job, const fs::path& folder,
                         int threads) {
  const ContestSubject& against = options.subjects[job.subject];
  const GeneratorEntry& entry = options.generators[job.generator];
  const std::string generator_name(entry.name);
  const fs::path name = RepetitionName(options, job);
  const RoadRunner runner(against.subject);
  Run run({std::string(kRoadSearchCommand),
           Rng(options.seed, "repetition", job.repetition).Seed(),
           {{"domain", ToJson(against.domain)}, {"generator", entry.name}},
           ToJson(against.subject)},
          against.budget, runner, {folder / "runs" / name, threads});
  if (auto finished = ReadFinishedJob(run.folder(), options.sbft_files)) return *finished;
  GuardedGenerator generator(
      [make = entry.make, task = GeneratorTask::For(against.subject, against.domain,
                                                    against.budget)] { return make(task); },
      std::chrono::duration<double>(options.patience_s));
  Scorekeeper keeper;
  SbftResultsWriter files(folder / "sbft" / name, against.label, against.subject, against.domain);
  RoadSource source(generator, against.domain, [&](const RoadTest& road, const RoadResult& result) {
    keeper.Add(road, result, against.domain.rules);
    if (options.sbft_files) files.Add(road);
  });
  std::string problem;
  try {
    run.Stage(generator_name, source);
  } catch (const GeneratorError& error) {
    problem = fmt::format("{} ended after {} simulations, because {}", name.string(),
                          run.findings().total.simulations, error.what());
  }
  Repetition repetition = keeper.Result();
  repetition.generator_seconds = generator.cpu_seconds();
  repetition.problem = problem;
  if (options.sbft_files) files.Finish(generator_name, repetition);
  repetition.frontier = FindFrontier(run.folder(), against.subject, threads);
  if (problem.empty()) {
    WriteRunFile(run.folder(), kFinishedFile,
                 {{"tests", repetition.tests},
                  {"generator_seconds", repetition.generator_seconds},
                  {"sbft_files", options.sbft_files}});
  }
  return repetition;
}

}  // namespace

std::vector<Standings> ContestResult::Ranked(const ContestOptions& options) const {
  std::vector<Standings> standings;
  standings.reserve(entrants.size());
  for (std::size_t i = 0; i < entrants.size(); ++i)
    standings.emplace_back(options.subjects[i].label, entrants[i], options.binning);
  return standings;
}

std::vector<Standings> ReadContest(const fs::path& folder) {
  std::set<fs::path> runs;
  for (const auto& entry : fs::recursive_directory_iterator(folder / "runs")) {
    if (IsRunFolder(entry.path())) runs.insert(entry.path());
  }
  std::map<std::string, std::vector<Entrant>> by_subject;
  for (const fs::path& run : runs) {
    std::vector<Entrant>& entrants = by_subject[run.parent_path().filename()];
    const std::string generator = PlainText(ReadManifest(run).settings.value("generator", Json()));
    auto entrant = std::ranges::find(entrants, generator, &Entrant::generator);
    if (entrant == entrants.end()) entrant = entrants.insert(entrant, {generator});
    const std::optional<Repetition> finished = ReadFinishedJob(run, /*sbft_files=*/false);
    entrant->repetitions.push_back(finished ? *finished : ReadRepetition(run));
    if (!finished) entrant->repetitions.back().problem = run.filename().string() + " is unfinished";
  }
  std::vector<Standings> standings;
  standings.reserve(by_subject.size());
  for (auto& [label, entrants] : by_subject)
    standings.emplace_back(label, std::move(entrants), Binning::kPooled);
  return standings;
}

StudyJobs JobsOf(const ContestOptions& options, ContestResult& result) {
  const Manifest manifest = ManifestOf(options);
  result.folder = options.folder.empty() ? manifest.DefaultFolder() : options.folder;
  std::vector<Entrant> field;
  field.reserve(options.generators.size());
  for (const GeneratorEntry& entry : options.generators) field.push_back({std::string(entry.name)});
  result.entrants.assign(options.subjects.size(), field);
  std::vector<StudyJob> jobs;
  for (const Job& job : PlanRepetitions(options)) {
    jobs.push_back({("runs" / RepetitionName(options, job)).string(), [&, job](int threads) {
                      return [&kept = result.entrants[job.subject][job.generator].repetitions,
                              done = RunRepetition(options, job, result.folder,
                                                   IsTimed(options) ? 1 : threads)] {
                        kept.push_back(done);
                      };
                    }});
  }
  return {result.folder, manifest.subject, 1, [jobs](int /*round*/) { return jobs; },
          ShareRunFolder(result.folder, manifest)};
}

}  // namespace skidpad
