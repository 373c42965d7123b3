#pragma once

// Inline SVG for the report. Colours come from the page's style sheet, and all text is escaped.

#include <string>

#include "skidpad/run/findings.h"

namespace skidpad {

// The whole scene, or a close-up of where it ends. The element of class "car" can be moved.
std::string TopViewSvg(const Exhibit& exhibit, bool close_up);
// The value for the car's `transform` at one moment.
std::string CarTransform(const Exhibit& exhibit, const Exhibit::Moment& moment);

// The element of class "cursor" can be moved to x = data-x0 + data-per-second * time.
std::string PlotSvg(const Exhibit::Plot& plot);

std::string FeatureMapSvg(const FeatureMap& map, const Findings::Grid& grid);

}  // namespace skidpad
