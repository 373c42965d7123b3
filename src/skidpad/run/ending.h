#pragma once

// Whether a run got to its end.

#include "skidpad/run/findings.h"

namespace skidpad {

// Notes that all of the run's stages are done.
void MarkFinished(const Findings& findings);

// False if it was killed or stopped early, or if its journal has been cut since. A folder without
// the mark is judged by its budget, and last by whether it has reached its last stage.
bool IsFinished(const std::filesystem::path& folder, const Tally& total, bool reached_last_stage);

}  // namespace skidpad
