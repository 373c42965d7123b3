#include "skidpad/workflows/search.h"

#include "skidpad/base/parallel.h"
#include "skidpad/methods/billboard/patch_source.h"
#include "skidpad/methods/roads/contest.h"
#include "skidpad/sim/outside_simulator.h"
#include "skidpad/workflows/runners.h"

namespace skidpad {
namespace {

constexpr double kRandomShare = 0.3;  // Of the roads' part of the budget.
constexpr double kBillboardShare = 1.0 / 3;
constexpr double kShrinkShare = 0.15;  // Of a timed budget.

Budget BudgetFor(const Subject& subject, const SearchOptions& options) {
  return options.budget.value_or(subject.planner ? Budget{Budget::Unit::kSimulations, 10'000}
                                                 : Budget{Budget::Unit::kSeconds, 60});
}

Manifest ManifestFor(std::string command, const Subject& subject, const Domain& domain,
                     const SearchOptions& options) {
  // A domain without any road must be refused before a folder is made for it.
  Rng rng(options.seed);
  RandomRoad(domain.Roads(), rng);
  return {std::move(command), options.seed, {{"domain", ToJson(domain)}}, ToJson(subject)};
}

void ShrinkDistinctFailures(const Run& run, const CaseRunner& runner, const Json& subject,
                            int threads) {
  constexpr int kLeastLooks = 12;  // At the clock. The first cuts do most of the work.
  const std::vector<const DistinctFailure*> failures = CommonestFirst(run.findings().distinct);
  ParallelFor(
      failures.size(), threads,
      [&](std::size_t i) {
        const JournalEntry& entry = failures[i]->example;
        if (ReadShrunk(run.folder(), entry)) return;
        const double later =
            1 - static_cast<double>(i + threads) / static_cast<double>(failures.size());
        const auto out_of_time = [&, looks = 0]() mutable {
          return run.OutOfTime(1 - kShrinkShare * std::max(0.0, later)) && ++looks > kLeastLooks;
        };
        WriteFileAtomically(
            ShrunkPath(run.folder(), entry),
            ToText(Shrink(runner, {entry.test, entry.outcome, subject}, out_of_time)));
      },
      [](std::size_t) { return true; });
}

RunSummary Finish(const Run& run, const Subject& subject, const CaseRunner& runner,
                  const SearchOptions& options) {
  RunSummary summary =
      WriteReport(run.findings(), subject, runner, options.run.threads, options.max_failures);
  summary.resumed = run.resumed();
  return summary;
}

}  // namespace

RunSummary TestSubject(const Subject& subject, const Domain& domain, const SearchOptions& options,
                       bool billboards) {
  billboards = billboards && subject.model;
  const DrivingRunner runner(subject);
  Manifest manifest = ManifestFor("test", subject, domain, options);
  manifest.settings["billboards"] = billboards;
  // Before the run's clock starts: a slow model's check must not eat the budget.
  const Checkup checkup = Examine(subject, domain, options.run.threads);
  Run run(std::move(manifest), BudgetFor(subject, options), runner, options.run);
  WriteRunFile(run.folder(), kCheckupFile, ToJson(checkup));
  // An outside simulator can take a minute for each of a failure's dozens of drives.
  const bool shrink = options.shrink && OutsideSimulator::Behind(subject.new_simulator) == nullptr;
  if (shrink) run.ReserveAfterFailure(kShrinkShare);
  if (checkup.ok()) {
    const GeneratorTask task = GeneratorTask::For(subject, domain, BudgetFor(subject, options));
    const auto random = FindRoadGenerator("random").make(task);
    const auto elites = FindRoadGenerator("elites").make(task);
    // The search starts from what the sample finds.
    RoadSource sample(*random, domain, std::bind_front(&RoadGenerator::Observe, elites.get()));
    const double random_until = kRandomShare * (billboards ? 1 - kBillboardShare : 1);
    run.Stage(std::string(kRandomStage), sample, random_until);
    // Before the search of roads, which then gets whatever this stage cannot use.
    if (billboards) {
      const double until = random_until + kBillboardShare;
      // Patches stop early enough to leave time for their test drives.
      billboard::RoadsideBoards boards(subject, domain, run.folder(), options.run.threads,
                                       [&] { return run.OutOfTime(until - kBillboardShare / 5); });
      run.Stage(std::string(kBillboardStage), boards, until);
    }
    RoadSource search(*elites, domain);
    run.Stage(std::string(kSearchStage), search);
    if (shrink) ShrinkDistinctFailures(run, runner, ToJson(subject), options.run.threads);
  }
  return Finish(run, subject, runner, options);
}

RunSummary SearchRoads(const Subject& subject, const Domain& domain, std::string_view generator,
                       const SearchOptions& options) {
  const GeneratorEntry& entry = FindRoadGenerator(generator);
  const DrivingRunner runner(subject);
  Manifest manifest = ManifestFor(std::string(kRoadSearchCommand), subject, domain, options);
  manifest.settings["generator"] = entry.name;
  Run run(std::move(manifest), BudgetFor(subject, options), runner, options.run);
  const auto roads = entry.make(GeneratorTask::For(subject, domain, BudgetFor(subject, options)));
  RoadSource source(*roads, domain);
  run.Stage(std::string(entry.name), source);
  return Finish(run, subject, runner, options);
}

}  // namespace skidpad
