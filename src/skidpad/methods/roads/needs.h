#pragma once

// What a road's failure needs, found by driving it again with one thing taken away.

#include <bitset>

#include "skidpad/methods/roads/road_case.h"

namespace skidpad {

// Of several that a failure needs, the first explains it best.
enum class Need { kNearbyRoad, kFog, kDusk, kScenery, kLeftBend, kRightBend };
inline constexpr std::array<std::string_view, 6> kNeedNames{
    "nearby-road", "fog", "dusk", "scenery", "left-bend", "right-bend"};
using Needs = std::bitset<kNeedNames.size()>;

// Those that the case has at its critical moment, in more than a trivial amount.
Needs ThingsPresent(const RoadCase& test, const RoadResult& result, bool sees);

// Those without which the car gets past that moment with room to spare. It takes a drive for each.
// `result` is a failure, or a pass that crosses the line.
Needs ThingsNeeded(const RoadCase& test, const RoadResult& result, const Subject& subject);

}  // namespace skidpad
