#include "commands.h"

namespace skidpad::app {

std::vector<Command> ParkingCommands() { return {}; }

}  // namespace skidpad::app
