#pragma once

#include <cstddef>

#include "skidpad/base/geometry.h"

namespace skidpad {

// Wilson's 95% interval for a rate. With no trials it is 0 to 1.
Interval WilsonInterval(std::size_t hits, std::size_t trials);

// Clopper and Pearson's exact one-sided bound.
double RateUpperBound(std::size_t hits, std::size_t trials, double confidence);

// Wilson's where each trial gives a share, whose mean is `rate`. That errs on the wide side.
Interval WilsonIntervalOfRate(double rate, std::size_t trials);

}  // namespace skidpad
