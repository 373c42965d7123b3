#pragma once

#include "skidpad/workflows/run_report.h"

namespace skidpad {

// Writes the report of any folder that a command made, from the folder alone. `moved` says where
// the run's subject is now, if it has moved.
RunSummary RewriteReport(const std::filesystem::path& folder, const SubjectName& moved, int threads,
                         const TestLimits& limits);

}  // namespace skidpad
