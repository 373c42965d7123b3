#pragma once

#include "skidpad/methods/roads/score.h"
#include "skidpad/report/page.h"

namespace skidpad {

// The paper's Tables II and III. The report and its files add the pairwise tests.
std::vector<ResultsTable> ContestTables(std::span<const Standings> subjects, Binning binning);

// Why repetitions ended early.
std::vector<std::string> ContestProblems(std::span<const Standings> subjects);

// Writes report.html, and each table under "tables" as CSV and LaTeX. Returns the report's path.
std::filesystem::path WriteContestReport(const std::filesystem::path& folder,
                                         std::span<const Standings> subjects, Binning binning,
                                         std::vector<std::pair<std::string, std::string>> settings);

}  // namespace skidpad
