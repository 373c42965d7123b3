#include <fmt/ranges.h>

#include "skidpad/base/text.h"
#include "skidpad/stats/intervals.h"
#include "skidpad/workflows/regress.h"

namespace skidpad {
namespace {

std::vector<std::string> AllDoubts(const Regression& regression) {
  std::vector<std::string> doubts = regression.doubts;
  const auto unjudged = std::ranges::find(regression.reruns, Shift::kNotJudged, &Rerun::shift);
  if (unjudged != regression.reruns.end()) {
    doubts.push_back(fmt::format("{} could not be judged ({})",
                                 Counted(regression.Count(Shift::kNotJudged), "case"),
                                 unjudged->outcome.reason));
  }
  if (!regression.compares_roads) {
    if (regression.not_run > 0)
      doubts.push_back(
          fmt::format("the budget ended with {} not run", Counted(regression.not_run, "case")));
    return doubts;
  }
  if (regression.ordinary_roads < kLeastOrdinaryRoads) {
    doubts.push_back(fmt::format("the two were compared on {} where a pass needs {}",
                                 Counted(regression.ordinary_roads, "ordinary road"),
                                 kLeastOrdinaryRoads));
    return doubts;
  }
  for (const Change& change : regression.changes) {
    if (change.slice.empty() && !change.no_worse)
      doubts.push_back(change.Words() + ", which may be beyond the tolerance");
  }
  if (regression.search.simulations == 0) doubts.emplace_back("its own search did not run");
  return doubts;
}

std::optional<std::string> TooManyNewFailures(const Regression& regression,
                                              const RegressOptions& options) {
  if (options.max_new_failures || !regression.compares_roads) {
    const std::size_t failures = regression.Count(Shift::kNewlyFailing);
    const std::size_t allowed = options.max_new_failures.value_or(0);
    if (failures <= allowed) return std::nullopt;
    return fmt::format("it has {} in {}{}", Counted(failures, "new failure"),
                       Counted(regression.reruns.size(), "case"),
                       allowed > 0 ? fmt::format(" ({} allowed)", allowed) : "");
  }
  // Any other model fixes some searched cases, which must not pay for failures on ordinary roads.
  for (const bool only_ordinary : {true, false}) {
    const auto count = [&](Shift shift) {
      return static_cast<std::size_t>(
          std::ranges::count_if(regression.reruns, [&](const Rerun& rerun) {
            return rerun.shift == shift && (!only_ordinary || rerun.before.stage == kRandomStage);
          }));
    };
    const std::size_t failures = count(Shift::kNewlyFailing);
    const std::size_t fixes = count(Shift::kFixed);
    // The sign test.
    if (RateUpperBound(fixes, fixes + failures, 0.95) < 0.5) {
      return fmt::format("it has {}{}, and fixes {}", Counted(failures, "new failure"),
                         only_ordinary ? " on ordinary roads" : "", fixes);
    }
  }
  return std::nullopt;
}

}  // namespace

std::size_t Regression::Count(Shift shift) const {
  return static_cast<std::size_t>(std::ranges::count(reruns, shift, &Rerun::shift));
}

std::vector<std::string> Worsenings(const Regression& regression, const RegressOptions& options) {
  std::vector<std::string> worsenings;
  for (const auto measure :
       {Change::Measure::kMargin, Change::Measure::kSpeed, Change::Measure::kCrossings}) {
    // All the roads come before any slice.
    const auto worse = std::ranges::find_if(
        regression.changes, [&](const Change& of) { return of.worse && of.measure == measure; });
    if (worse != regression.changes.end()) worsenings.push_back(worse->Words());
  }
  if (const auto words = TooManyNewFailures(regression, options)) worsenings.push_back(*words);
  for (const NewTrouble& trouble : regression.new_trouble) {
    worsenings.push_back(
        fmt::format("its own search finds {} {}, where the old model had no trouble",
                    Counted(trouble.files.size(), "failure"), trouble.where));
  }
  return worsenings;
}

Judgement JudgeRegression(const Regression& regression, const RegressOptions& options) {
  const std::string& label = regression.rig.label;
  if (const auto worsenings = Worsenings(regression, options); !worsenings.empty()) {
    return {Ruling::kFail, fmt::format("{} is worse than the baseline: {}.", label, worsenings[0])};
  }
  if (const auto doubts = AllDoubts(regression); !doubts.empty()) {
    return {Ruling::kInconclusive,
            fmt::format("{} cannot pass, because {}.", label, fmt::join(doubts, ", and "))};
  }
  const std::size_t failures = regression.Count(Shift::kNewlyFailing);
  const std::string cases = fmt::format(
      "{} has {} in {}{}", label,
      failures == 0 ? "no new failure" : Counted(failures, "new failure"),
      Counted(regression.reruns.size(), "case"),
      failures == 0              ? ""
      : options.max_new_failures ? fmt::format(" ({} allowed)", *options.max_new_failures)
                                 : ", as chance can explain");
  if (!regression.compares_roads) return {Ruling::kPass, cases + "."};
  return {Ruling::kPass,
          fmt::format(
              "{}, and on {} ordinary roads it loses under {:g} cm of margin, with 95% confidence.",
              cases, regression.ordinary_roads, 100 * options.tolerances.margin_m)};
}

}  // namespace skidpad
