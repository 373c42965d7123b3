#pragma once

#include "flags.h"
#include "skidpad/sim/parking_lot.h"

namespace skidpad::parking {
struct Testbed;
}

namespace skidpad::app {

Command ParkingReplayCommand();
Command ParkingSearchCommand();
Command ParkingStudyCommand();
Command TrainParkingCommand();

Flag AgentFlag();
Flag LogFlag();
Flag CollisionsFlag();
Flag MinProgressFlag();
Flag RoundsFlag();
std::optional<int> RoundsOf(const Arguments& arguments);
parking::Collisions CollisionsOf(const Arguments& arguments);
// Names any entries of the log that were left out.
parking::Testbed TestbedOf(const Arguments& arguments);

}  // namespace skidpad::app
