#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "skidpad/base/host.h"

namespace skidpad {

// The host's, or SKIDPAD_PYTHON, or the one beside this program, or the first on the PATH. Throws
// an InputError if it is not there.
PythonHome FindPython();

// `program`, or the usual one if that is empty. Throws an InputError if it is not there.
std::string ChosenPython(const std::string& program);

// The words of a command that calls `main` in a module of the package. One more word is its
// argument.
std::vector<std::string> PythonCommand(std::string_view module);

}  // namespace skidpad
