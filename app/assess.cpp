#include "commands.h"

namespace skidpad::app {

std::vector<Command> AssessmentCommands() { return {}; }

}  // namespace skidpad::app
