#include "skidpad/workflows/search.h"

#include "skidpad/base/parallel.h"
#include "skidpad/methods/billboard/patch_source.h"
#include "skidpad/methods/roads/contest.h"
#include "skidpad/methods/roads/road_suite.h"
#include "skidpad/nn/device.h"
#include "skidpad/nn/lockstep.h"
#include "skidpad/run/ending.h"
#include "skidpad/run/given_cases.h"
#include "skidpad/run/shrink.h"
#include "skidpad/workflows/driving_runner.h"

namespace skidpad {
namespace {

constexpr double kOrdinaryShare = 0.4;
constexpr double kBillboardShare = 0.2;
constexpr double kRecordedShare = 0.2;  // At most, of what the ordinary roads leave.
constexpr double kShrinkShare = 0.15;   // Of a timed budget.

Budget BudgetFor(const Subject& subject, const Domain& domain, const SearchOptions& options) {
  return options.budget.value_or(
      Budget{Budget::Unit::kSimulations, static_cast<double>(DefaultDrives(subject, domain))});
}

// A small budget gives ordinary roads more, where that is enough for a pass.
double OrdinaryShareOf(Budget budget) {
  const double needed = kLeastOrdinaryRoads / budget.amount;
  return budget.unit == Budget::Unit::kSimulations && needed <= 0.75
             ? std::max(kOrdinaryShare, needed)
             : kOrdinaryShare;
}

// A slow model gets fewer rounds, so that a patch costs about as much as its drives.
billboard::RoadsideBoards::Effort EffortFor(const Subject& subject, Budget budget, double share,
                                            bool stops_early) {
  const int rounds =
      static_cast<int>(std::clamp(0.1 / SecondsAFrame(subject).value_or(1e-3), 3.0, 24.0));
  if (budget.unit != Budget::Unit::kSimulations) return {rounds, 4, 0};
  const double drives = share * budget.amount;
  return {rounds, static_cast<std::size_t>(std::clamp(std::ceil(drives / 2), 1.0, 4.0)),
          stops_early ? 0 : static_cast<std::size_t>(drives)};
}

Manifest ManifestFor(std::string command, const Subject& subject, const Domain& domain,
                     const SearchOptions& options) {
  // A domain without any road must be refused before a folder is made for it.
  Rng rng(options.seed);
  RandomRoad(domain.Roads(), rng);
  return {std::move(command), options.seed, {{"domain", ToJson(domain)}}, ToJson(subject)};
}

// Without occasional hazards, which new roads bring. A budget may reach only some of them.
std::vector<Case> ShuffledStretches(const Domain& domain, std::uint64_t seed) {
  std::vector<Case> cases;
  for (const RoadCase& test : RecordedStretches(domain.WithoutOccasional(), seed))
    cases.push_back(ToCase(test));
  Rng rng(seed, kRecordedStage);
  for (std::size_t i = cases.size(); i > 1; --i) std::swap(cases[i - 1], cases[rng.Index(i)]);
  return cases;
}

void ShrinkDistinctFailures(const Run& run, const CaseRunner& runner, const Json& subject,
                            Budget budget, int threads) {
  constexpr int kLeastLooks = 12;  // At the clock. The first cuts do most of the work.
  std::vector<const DistinctFailure*> failures = CommonestFirst(run.findings().distinct);
  // Without a clock the longest go first, so that the threads end together.
  if (budget.unit == Budget::Unit::kSimulations) {
    std::ranges::stable_sort(failures, std::greater(), [](const DistinctFailure* failure) {
      const JournalEntry& entry = failure->example;
      return std::pair(entry.test.kind != kRoadKind,
                       entry.outcome.measures.value("sim_seconds", 0.0));
    });
  }
  ParallelFor(
      failures.size(), threads,
      [&](std::size_t i) {
        const JournalEntry& entry = failures[i]->example;
        if (ReadShrunk(run.folder(), entry)) return;
        const double later =
            1 - static_cast<double>(i + threads) / static_cast<double>(failures.size());
        const auto out_of_time = [&, looks = 0]() mutable {
          return run.OutOfTime(1 - kShrinkShare * (1 + 2 * std::max(0.0, later)) / 3) &&
                 ++looks > kLeastLooks;
        };
        WriteFileAtomically(
            ShrunkPath(run.folder(), entry),
            ToText(Shrink(runner, {entry.test, entry.outcome, subject}, out_of_time)));
      },
      [](std::size_t) { return true; });
}

// Returns how many drives must be under way to fill its passes. Each has a thread of its own.
int PutInLockstep(Subject& subject, const SearchOptions& options) {
  constexpr int kGpuBatch = 16;
  const bool is_on_cpu = nn::CurrentDevice() == "cpu";
  const int batch = options.batch.value_or(is_on_cpu ? 1 : kGpuBatch);
  const int threads = options.run.threads;
  if (batch == 1 || !subject.model || subject.outside != nullptr ||
      !subject.model->card().program->shares_passes)
    return threads;
  const int passes = is_on_cpu ? threads : 1;
  subject.new_driver = [model = subject.model, lockstep = std::make_shared<nn::Lockstep>(
                                                   *subject.model->card().program, batch, passes)] {
    return model->NewDriver(lockstep.get());
  };
  // One more batch is rendered meanwhile.
  return std::max(threads, (passes + 1) * batch);
}

}  // namespace

RunSummary TestSubject(const Subject& given, const Domain& domain, SearchOptions options) {
  Subject subject = given;
  const int threads = std::exchange(options.run.threads, PutInLockstep(subject, options));
  const bool billboards = options.billboards && subject.model;
  const DrivingRunner runner(subject);
  const Budget budget = BudgetFor(subject, domain, options);
  Manifest manifest = ManifestFor(std::string(kTestCommand), subject, domain, options);
  manifest.settings["billboards"] = billboards;
  if (options.on_start) options.on_start(Forecast(subject, domain, budget, threads));
  // Before the run's clock starts: a slow model's check must not eat the budget.
  const Checkup checkup = Examine(subject, domain, options.run.threads);

  bool has_bad_habit = false;
  const auto has_failed = [&](const Findings& findings) {
    return options.stop_early &&
           (has_bad_habit || findings.distinct.size() > options.limits.max_failures);
  };
  RunOptions run_options = options.run;
  run_options.is_settled = has_failed;
  Run run(std::move(manifest), budget, runner, run_options);
  WriteRunFile(run.folder(), kCheckupFile, ToJson(checkup));
  // An outside simulator can take a minute for each of a failure's dozens of drives.
  const bool shrink = options.shrink && subject.outside == nullptr;
  if (shrink) run.ReserveAfterFailure(kShrinkShare);
  if (checkup.ok()) {
    const GeneratorTask task = GeneratorTask::For(subject, domain, budget);
    const auto random = FindRoadGenerator("random").make(task);
    const auto elites = FindRoadGenerator("elites").make(task);
    // The search starts from what the sample finds.
    RoadSource sample(*random, domain, std::bind_front(&RoadGenerator::Observe, elites.get()));
    const double ordinary_until = OrdinaryShareOf(budget);
    run.Stage(std::string(kRandomStage), sample, ordinary_until);
    if (options.stop_early) {
      const Habits habits(OrdinaryRoads::Of(run.folder()), domain, options.limits);
      has_bad_habit = habits.crawls || habits.crosses_lines;
    }
    if (domain.world->recording) {
      GivenCases stretches(ShuffledStretches(domain, options.seed),
                           [](std::size_t, const Outcome&) {});
      run.Stage(std::string(kRecordedStage), stretches,
                std::lerp(ordinary_until, 1, kRecordedShare));
    }
    // Before the search of roads, which then gets whatever this stage cannot use.
    if (billboards) {
      const double share = std::min(kBillboardShare, 0.6 * (1 - ordinary_until));
      const double until = ordinary_until + share;
      // Patches stop early enough to leave time for their test drives.
      billboard::RoadsideBoards boards(subject, domain, run.folder(), threads,
                                       EffortFor(subject, budget, share, options.stop_early),
                                       [&] { return run.OutOfTime(until - share / 5); });
      run.Stage(std::string(kBillboardStage), boards, until);
    }
    RoadSource search(*elites, domain);
    run.Stage(std::string(kSearchStage), search);
    if (shrink) ShrinkDistinctFailures(run, runner, ToJson(subject), budget, options.run.threads);
  }
  if (!has_failed(run.findings())) MarkFinished(run.findings());
  RunSummary summary = WriteReport(
      run.findings(), subject, runner, options.limits,
      {options.run.threads, options.find_causes, shrink, [&] { return run.OutOfTime(1); }});
  summary.resumed = run.resumed();
  return summary;
}

RunSummary Test(SubjectName name, std::span<const Fields> overrides, const SearchOptions& options) {
  for (const std::string& note :
       FitIfUnknown(name, overrides, {options.run.threads, options.on_fit_progress})) {
    if (options.on_note) options.on_note(note);
  }
  const Subject subject = LoadSubject(name);
  return TestSubject(subject, subject.WithHazards(subject.DomainWith(overrides)), options);
}

RunSummary SearchRoads(const Subject& subject, const Domain& domain,
                       const GeneratorEntry& generator, const SearchOptions& options) {
  const DrivingRunner runner(subject);
  const Budget budget = BudgetFor(subject, domain, options);
  Manifest manifest = ManifestFor(std::string(kRoadSearchCommand), subject, domain, options);
  manifest.settings["generator"] = generator.name;
  Run run(std::move(manifest), budget, runner, options.run);
  const auto roads = generator.make(GeneratorTask::For(subject, domain, budget));
  RoadSource source(*roads, domain);
  run.Stage(std::string(generator.name), source);
  MarkFinished(run.findings());
  RunSummary summary =
      WriteReport(run.findings(), subject, runner, options.limits, {options.run.threads});
  summary.resumed = run.resumed();
  return summary;
}

}  // namespace skidpad
