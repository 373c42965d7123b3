#pragma once

#include <optional>
#include <string>
#include <vector>

#include "skidpad/base/geometry.h"

namespace skidpad {

inline constexpr std::string_view kCutPoints = "\x01";

struct PlainPoints {
  std::vector<Vec2> points;  // Never empty.
  std::string rest;          // The entry, with the string kCutPoints in their place.
};

// Takes "road_points": [[x, y], ...] out of a JSON entry. As a document, those points would cost
// more than a drive on them. Nothing if they are written in any other way, or the rest is long.
std::optional<PlainPoints> CutPlainPoints(std::string_view entry);

}  // namespace skidpad
