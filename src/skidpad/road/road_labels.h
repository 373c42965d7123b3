#pragma once

// What a file says about a road beside its points, under the same names in JSON and in tables.

#include "skidpad/road/road_files.h"

namespace skidpad {

enum class RoadLabel { kWidth, kLaneWidth, kMapSize, kDuration, kOutcome, kSource };

// "X (m)", "x_m" and "x [m]" are all "x". Another unit stays, so it cannot be misread as metres.
std::string PlainName(std::string_view name);
std::optional<RoadLabel> RoadLabelNamed(std::string_view name);

// Of several widths, the narrowest counts. Errors start with `where`.
void SetLabel(RoadLabel label, const Json& value, const std::string& where, RoadRecord& record);

void AddNote(std::string note, RoadRecord& record);

}  // namespace skidpad
