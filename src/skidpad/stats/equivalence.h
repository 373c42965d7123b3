#pragma once

// Two one-sided tests of whether a mean share lies inside a band.

#include <cstddef>
#include <optional>
#include <span>

#include "skidpad/base/geometry.h"

namespace skidpad {

// Below this the interval's approximation is too poor for any verdict.
inline constexpr std::size_t kLeastEquivalenceSamples = 5;

// A score interval for the mean of independent shares, each from 0 to 1. Each end allows for
// unseen samples at that extreme, so a few equal shares do not look certain, as they do to
// Student's interval. It is Wilson's where all shares are 0 or 1, and tends to the normal one.
Interval ShareInterval(std::span<const double> shares, double confidence);

enum class Equivalence { kInside, kOutside, kInconclusive };

// Where the 1 - 2 alpha interval lies.
Equivalence TestEquivalence(std::span<const double> shares, Interval band, double alpha);

// By the normal approximation, the samples that give a verdict four times in five. Nothing if the
// mean is so near the band's edge that ten million would not.
std::optional<std::size_t> SamplesForPower(double mean, double variance, Interval band,
                                           double alpha);

// The same if further shares are like these, or more where ShareInterval's width needs it.
std::optional<std::size_t> SamplesToSettle(std::span<const double> shares, Interval band,
                                           double alpha);

}  // namespace skidpad
