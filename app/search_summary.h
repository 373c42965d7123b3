#pragma once

#include "flags.h"
#include "skidpad/workflows/search.h"

namespace skidpad::app {

std::vector<Flag> LimitFlags();

void PrintSummary(const RunSummary& summary, bool json);

}  // namespace skidpad::app
