#pragma once

// What a road's failure needs, found by driving it again with one thing taken away.

#include <bitset>

#include "skidpad/methods/roads/road_case.h"

namespace skidpad {

// Of several that a failure needs, the first explains it best. The conditions come after the first,
// from the end of their list.
enum Need : std::uint8_t { kNearbyRoad, kScenery = 61, kLeftBend, kRightBend };
using Needs = std::bitset<kRightBend + 1>;

// Null for the others.
const Condition* ConditionOfNeed(std::size_t need);
std::string_view NameOfNeed(std::size_t need);

// Those that the case has at its critical moment, in more than a trivial amount.
Needs ThingsPresent(const RoadCase& test, const RoadResult& result, bool sees);

struct Necessities {
  Needs needed;
  Needs decisive;  // The hazards without which a failing car stays well inside its lane there.
};

// Those without which the car gets past that moment with room to spare. It takes a drive for each.
// `result` is a failure, or a pass that crosses the line.
Necessities ThingsNeeded(const RoadCase& test, const RoadResult& result, const Subject& subject);

}  // namespace skidpad
