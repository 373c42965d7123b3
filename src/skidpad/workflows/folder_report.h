#pragma once

#include "skidpad/workflows/run_report.h"

namespace skidpad {

// Writes the report of any folder that a command made, from the folder alone.
RunSummary RewriteReport(const std::filesystem::path& folder, const ReportOptions& options);

}  // namespace skidpad
