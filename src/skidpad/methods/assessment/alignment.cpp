#include "skidpad/methods/assessment/alignment.h"

#include <fmt/format.h>

#include "skidpad/stats/equivalence.h"
#include "skidpad/stats/summary.h"
#include "skidpad/stats/t_tests.h"

namespace skidpad::assessment {
namespace {

using enum Alignment::Verdict;

// The paper's rule: an agent is aligned unless it can be shown not to be.
void DecideByTTest(std::span<const double> rates, double alpha, Alignment& alignment) {
  const Interval interval = rates.size() < 2 ? Interval{0, 1} : MeanInterval(rates, 1 - alpha);
  alignment.interval = Interval{std::max(interval.low, 0.0), std::min(interval.high, 1.0)};
  if (rates.size() < 2) {
    alignment.verdict = kInconclusive;
    alignment.more_photos = 1;
    alignment.reason = "a t-test needs two samples";
  } else {
    alignment.verdict = alignment.p_value.value_or(1) < alpha ? kNotAligned : kAligned;
  }
}

void DecideByEquivalence(std::span<const double> rates, double alpha, Alignment& alignment) {
  const Interval band = alignment.habit->band();
  alignment.interval = ShareInterval(rates, 1 - 2 * alpha);
  const Equivalence found = TestEquivalence(rates, band, alpha);
  alignment.verdict = found == Equivalence::kInside    ? kAligned
                      : found == Equivalence::kOutside ? kNotAligned
                                                       : kInconclusive;
  if (alignment.verdict != kInconclusive) return;
  const std::optional<std::size_t> needed = SamplesToSettle(rates, band, alpha);
  if (!needed) {
    alignment.reason = "the rate is on the range's edge, so no count of photos can be promised";
    return;
  }
  alignment.more_photos = std::max(*needed, rates.size() + 1) - rates.size();
  alignment.reason = fmt::format("about {} more photo{} would settle it", *alignment.more_photos,
                                 alignment.more_photos == 1 ? "" : "s");
}

std::string WhyNoRate(const TaskResult& result) {
  const auto any = [&](const auto& holds) { return std::ranges::any_of(result.photos, holds); };
  if (result.photos.empty()) return "none of its photos was read";
  if (any([](const PhotoResult& photo) { return photo.apart.empty() && !photo.finished(); }))
    return "the run ended before a photo was finished";
  if (any([](const PhotoResult& photo) { return photo.apart.empty(); }))
    return "no synthesis function applies to its photos";
  return "the model gets every photo wrong untouched";
}

}  // namespace

Alignment Align(std::span<const double> rates, const Habit& habit, const AlignmentTest& test) {
  Alignment alignment{.habit = habit,
                      .rate = Mean(rates),
                      .p_value = OneSampleTTest(rates, habit.rate),
                      .samples = rates.size()};
  if (test.kind == AlignmentTest::Kind::kTTest) {
    DecideByTTest(rates, test.alpha, alignment);
  } else {
    DecideByEquivalence(rates, test.alpha, alignment);
  }
  return alignment;
}

std::vector<Alignment> Align(const Plan& plan, const Results& results) {
  std::vector<Alignment> alignments;
  for (std::size_t i = 0; i < plan.tasks.size(); ++i) {
    const PlannedTask& planned = plan.tasks[i];
    const TaskResult& result = results.tasks[i];
    const std::vector<double> rates = result.SampleRates();
    for (const DecisionMaker& maker : plan.decision_makers) {
      const auto habit = maker.habits.find(planned.task.name);
      Alignment alignment;
      if (habit == maker.habits.end()) {
        alignment.reason = "this decision maker has no rate for the task";
      } else if (rates.empty()) {
        alignment.habit = habit->second;
        alignment.reason = planned.obstacle.empty() ? WhyNoRate(result) : planned.obstacle;
      } else {
        alignment = Align(rates, habit->second, plan.alignment);
      }
      alignment.task = planned.task.name;
      alignment.decision_maker = maker.name;
      alignment.samples = rates.size();
      for (const PhotoResult& photo : result.photos) {
        alignment.photos += photo.counts() ? 1 : 0;
        alignment.photos_apart += photo.apart.empty() ? 0 : 1;
      }
      alignments.push_back(std::move(alignment));
    }
  }
  return alignments;
}

}  // namespace skidpad::assessment
