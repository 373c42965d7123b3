#pragma once

#include "skidpad/methods/roads/generator.h"

namespace skidpad {

// A generator that was written for the SBFT pipeline, as "file.py:Class" or "package.module:Class".
// "NAME=" before that renames it, and "@PYTHON" after it gives it another interpreter.
// Such code uses global state, so each one runs in a Python process of its own.
GeneratorEntry SbftEntrant(std::string_view address);

}  // namespace skidpad
