#pragma once

// Parts that the pages of a search and of a study share.

#include "skidpad/methods/parking/parking_search.h"
#include "skidpad/report/page.h"

namespace skidpad::parking {

inline constexpr std::string_view kLotLegend =
    "The goal is green and the start white. The path is blue, and ends at the outline; a car that "
    "was hit is red. The yellow car drives in real time.";

// Up to `most` lots: the new failures, then the other failures, and then the successes.
std::vector<Page::Section::Panel> LotPanels(const std::vector<Trial>& trials, std::size_t most);

// The learning curves and the saliency.
Page::Section SurrogateSection(std::string title, const SearchResult::Learnt& learnt);

}  // namespace skidpad::parking
