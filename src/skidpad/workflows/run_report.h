#pragma once

#include "skidpad/report/kind.h"
#include "skidpad/workflows/causes.h"

namespace skidpad {

inline constexpr std::string_view kTestCommand = "test";
// Judges a run of roads, finds a test's causes, and writes report.html into its folder.
RunSummary WriteReport(const Findings& findings, const Subject& subject, const CaseRunner& runner,
                       const TestLimits& limits, const CauseOptions& options);

// Its report is that of `test`, which has billboards too.
CaseKind RoadKind();

}  // namespace skidpad
