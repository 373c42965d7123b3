#pragma once

#include "flags.h"
#include "skidpad/workflows/search.h"

namespace skidpad::app {

std::vector<Flag> LimitFlags();
TestLimits ReadLimits(const Arguments& arguments);

// Runs a search with the shared flags and a progress bar, and prints its summary.
RunSummary RunSearch(const Arguments& arguments,
                     const std::function<RunSummary(const SearchOptions&)>& search);
void PrintSummary(const RunSummary& summary, bool json);

}  // namespace skidpad::app
