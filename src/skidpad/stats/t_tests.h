#pragma once

#include <optional>
#include <span>

#include "skidpad/base/geometry.h"

namespace skidpad {

// The two-sided p-value of Student's test that `values` have this mean. Nothing for fewer than two
// values, or if all of them are the mean itself.
std::optional<double> OneSampleTTest(std::span<const double> values, double mean);

// Student's interval for the mean of at least two values.
Interval MeanInterval(std::span<const double> values, double confidence);

}  // namespace skidpad
