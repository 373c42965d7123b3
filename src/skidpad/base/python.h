#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "skidpad/base/host.h"

namespace skidpad {

// The host's, or SKIDPAD_PYTHON, or the one beside this program, or the first on the PATH. Throws
// an InputError if it is not there.
PythonHome FindPython();

// The words of a command that calls `main` in a module of the package. One more word is its
// argument. `program` is another Python than the usual one.
std::vector<std::string> PythonCommand(std::string_view module, const std::string& program = "");

}  // namespace skidpad
