// Reads named values, from flags, a --config file or Python's keywords, into typed options.
#pragma once

#include "flags.h"
#include "skidpad/methods/roads/road_suite.h"
#include "skidpad/workflows/regress.h"
#include "skidpad/workflows/search.h"

namespace skidpad::app {

TestLimits ReadLimits(const Arguments& arguments);
SearchOptions SearchOptionsOf(const Arguments& arguments);
RegressOptions RegressOptionsOf(const Arguments& arguments);
DoctorOptions DoctorOptionsOf(const Arguments& arguments);
SuiteOptions SuiteOptionsOf(const Arguments& arguments);

}  // namespace skidpad::app
