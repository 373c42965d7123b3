#pragma once

// SVG for the reports.

#include "skidpad/methods/parking/diversity.h"
#include "skidpad/methods/parking/surrogate.h"
#include "skidpad/report/page.h"

namespace skidpad::parking {

// The lot from above, with the car's path, its last place, and the car driving over and over.
// Beside an `earlier` path, which is blue, the trial's is red.
std::string LotSvg(const Trial& trial, std::span<const Motion> earlier = {});

std::string LearningCurvesSvg(const SurrogateScores& scores);

// `saliency` is laid out like the encoding.
std::vector<Page::Section::Panel> SaliencyPanels(std::span<const double> saliency,
                                                 SurrogateKind kind);

}  // namespace skidpad::parking
