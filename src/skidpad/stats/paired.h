#pragma once

// Changes between two measurements of the same things.

#include <span>

#include "skidpad/base/geometry.h"

namespace skidpad {

struct PairedChange {
  double mean = 0;
  Interval interval;
};

// Student's interval. It needs two differences.
PairedChange MeanChange(std::span<const double> differences, double confidence);

// For differences of 1, 0 and -1. Agresti and Min's interval, which is not empty even where
// nothing changed.
PairedChange RateChange(std::span<const double> differences, double confidence);

}  // namespace skidpad
