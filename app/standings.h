#pragma once

// What `roads compete` and `roads score` share.

#include "flags.h"
#include "skidpad/methods/roads/score.h"

namespace skidpad::app {

Flag BinsFlag();
Binning ReadBinning(const Arguments& arguments);

// `report` may be empty.
void PrintStandings(std::span<const Standings> subjects, Binning binning,
                    const std::filesystem::path& report, bool json);

// Throws an InputError if no entrant had a road driven.
void RequireJudged(std::span<const Standings> subjects);

}  // namespace skidpad::app
