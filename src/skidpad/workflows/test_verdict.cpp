#include "skidpad/workflows/test_verdict.h"

#include <fmt/ranges.h>

#include "skidpad/base/text.h"
#include "skidpad/stats/intervals.h"
#include "skidpad/stats/summary.h"

namespace skidpad {
namespace {

std::vector<std::string> Faults(const TestEvidence& run, const TestLimits& limits) {
  std::vector<std::string> faults;
  if (const std::size_t distinct = run.findings.distinct.size(); distinct > limits.max_failures) {
    faults.push_back(fmt::format(
        "fails {} of {}{}", run.findings.total.failures,
        Counted(run.findings.total.simulations, "drive"),
        limits.max_failures > 0
            ? fmt::format(" in {} distinct ways ({} allowed)", distinct, limits.max_failures)
            : ""));
  }
  const Habits habits(run.ordinary, run.domain, limits);
  if (habits.crosses_lines) {
    faults.push_back(fmt::format("crosses the line on {} of {} ordinary roads ({:g}% allowed)",
                                 run.ordinary.crossings, run.ordinary.tally.judged(),
                                 100 * limits.max_crossings));
  }
  if (habits.crawls) {
    faults.push_back(
        fmt::format("crawls at {:.1f} km/h ({:g} needed)", habits.speed_kmh, habits.min_speed_kmh));
  }
  return faults;
}

std::vector<std::string> Doubts(const TestEvidence& run) {
  const Tally& total = run.findings.total;
  const Tally& ordinary = run.ordinary.tally;
  if (!run.finished)
    return {fmt::format("the run is unfinished after {}", Counted(total.simulations, "drive"))};
  std::vector<std::string> doubts;
  const auto found = run.findings.by_stage.find(std::string(kRecordedStage));
  const Tally recorded = found == run.findings.by_stage.end() ? Tally() : found->second;
  if (2 * recorded.errors > recorded.simulations) {
    doubts.push_back(
        fmt::format("it strays too far from the recorded path to be judged on {} of {} stretches",
                    recorded.errors, recorded.simulations));
  } else if (total.errors > recorded.errors) {
    doubts.push_back(fmt::format("the simulator broke down in {} of {}", total.errors,
                                 Counted(total.simulations, "drive")));
  }
  const Tally& sample = ordinary.simulations > 0 ? ordinary : total;
  if (2 * sample.excused > sample.simulations) {
    doubts.push_back(fmt::format("{} of {} roads are beyond a careful driver too", sample.excused,
                                 sample.simulations));
  } else if (ordinary.judged() < kLeastOrdinaryRoads) {
    doubts.push_back(fmt::format("it was judged on {} where a pass needs {}",
                                 Counted(ordinary.judged(), "ordinary road"), kLeastOrdinaryRoads));
  }
  for (const std::string& stage : run.skipped_stages) doubts.push_back(stage + " did not run");
  return doubts;
}

std::string Claim(const TestEvidence& run) {
  const Tally& ordinary = run.ordinary.tally;
  const double percent = 100 * RateUpperBound(ordinary.failures, ordinary.judged(), 0.95);
  const double grain = percent < 10 ? 10 : 1;
  const std::size_t others = run.findings.total.judged() - ordinary.judged();
  const std::size_t distinct = run.findings.distinct.size();
  return fmt::format(
      "{} fails under {:g}% of ordinary roads, with 95% confidence{}.", run.label,
      std::ceil(percent * grain) / grain,
      distinct > 0 ? fmt::format(", and its {} are allowed", Counted(distinct, "distinct failure"))
      : others > 0
          ? fmt::format(", and none of {} that sought to break it", Counted(others, "drive"))
          : "");
}

}  // namespace

Habits::Habits(const OrdinaryRoads& roads, const Domain& domain, const TestLimits& limits)
    : speed_kmh(Mean(roads.speeds_kmh)),
      min_speed_kmh(limits.min_speed_kmh.value_or(std::min(domain.speed_limit_kmh, 30.0) / 2)) {
  // In a sample too small to pass, one unlucky road must not fail either.
  const std::size_t judged = roads.tally.judged();
  crosses_lines = judged >= kLeastOrdinaryRoads
                      ? static_cast<double>(roads.crossings) >
                            limits.max_crossings * static_cast<double>(judged)
                      : WilsonInterval(roads.crossings, judged).low > limits.max_crossings &&
                            roads.crossings > 1;
  crawls = !roads.speeds_kmh.empty() && speed_kmh < min_speed_kmh;
}

Judgement JudgeTest(const TestEvidence& evidence, const TestLimits& limits) {
  const std::string& label = evidence.label;
  if (evidence.checkup && !evidence.checkup->ok())
    return {Ruling::kFail, label + " fails the doctor's check, so it was not tested."};
  if (const std::vector<std::string> faults = Faults(evidence, limits); !faults.empty()) {
    return {Ruling::kFail, fmt::format("{} {}{}.", label, fmt::join(faults, ", and "),
                                       evidence.finished ? "" : "; the run is unfinished")};
  }
  if (const std::vector<std::string> doubts = Doubts(evidence); !doubts.empty()) {
    return {Ruling::kInconclusive,
            fmt::format("{} cannot pass, because {}.", label, fmt::join(doubts, ", and "))};
  }
  return {Ruling::kPass, Claim(evidence)};
}

std::vector<std::string> Untested(const Domain& domain, bool sees) {
  std::vector<std::string> untested{
      domain.hazards == true ? "Hazards were tried only in their ranges, a few at a time; 'skidpad "
                               "envelope' goes further."
                             : "It was not tried with everyday hazards, such as fog, shadows or "
                               "late commands; 'skidpad test --hazards everyday' adds them."};
  for (const Condition& condition : AllConditions()) {
    const auto [low, high] = domain.Range(condition);
    if (condition.IsHazard() && !domain.ranges.contains(condition.name)) continue;
    if (!condition.Affects(sees) || (low == condition.range.low && high == condition.range.high))
      continue;
    untested.push_back(low == condition.harmless && high == low
                           ? fmt::format("It was not tried {}; --{} {:g}:{:g} adds that.",
                                         condition.words, condition.name, condition.range.low,
                                         condition.range.high)
                           : fmt::format("It was tried {} only from {:g} to {}.", condition.words,
                                         low, condition.Amount(high)));
  }
  untested.push_back(fmt::format(
      "It drove only a flat, empty road {:g} m wide{}, at up to {:g} km/h, with no bend under "
      "{:.0f} m radius.",
      domain.layout.width_m,
      domain.world->recording ? " in the recording's look"
      : sees ? fmt::format(" with {} markings", NameOf(domain.layout.markings, kMarkingsNames))
             : "",
      domain.speed_limit_kmh, domain.min_radius_m));
  return untested;
}

}  // namespace skidpad
