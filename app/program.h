#pragma once

#include "flags.h"

namespace skidpad::app {

// Runs the command that the arguments name, and ends the process with its exit code.
[[noreturn]] void RunProgram(int argc, char** argv, std::vector<Command> (*commands)());

}  // namespace skidpad::app
