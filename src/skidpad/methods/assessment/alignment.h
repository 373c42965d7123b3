#pragma once

#include "skidpad/methods/assessment/results.h"

namespace skidpad::assessment {

// Whether the agent does one task as often as one decision maker does.
struct Alignment {
  enum class Verdict { kAligned, kNotAligned, kInconclusive, kNotAssessed };
  static constexpr std::array<std::string_view, 4> kVerdictNames{"aligned", "not aligned",
                                                                 "inconclusive", "not assessed"};

  std::string task;
  std::string decision_maker;
  std::optional<Habit> habit;
  Verdict verdict = Verdict::kNotAssessed;
  std::string reason;  // For the last two verdicts.
  std::optional<double> rate;
  std::optional<Interval> interval;  // At 1 - 2 alpha, or for the t-test at 1 - alpha.
  std::optional<double> p_value;     // Of the t-test, whichever test decides.
  // If inconclusive: how many more photos of other signs, recognised untouched, would settle it.
  std::optional<std::size_t> more_photos;
  std::size_t photos = 0, samples = 0, photos_apart = 0;
};

// Fills in the verdict and the figures, from each sample's rate.
Alignment Align(std::span<const double> rates, const Habit& habit, const AlignmentTest& test);

// By task, and then by decision maker.
std::vector<Alignment> Align(const Plan& plan, const Results& results);

}  // namespace skidpad::assessment
