#pragma once

#include <optional>

#include "skidpad/nn/chain.h"
#include "skidpad/nn/interpreter.h"

namespace skidpad::nn {

// The graph as a chain, or nothing if it is not one. `values` is a trace of one run, which
// supplies every shape and constant.
std::optional<Chain> CompileChain(const Interpreter& interpreter,
                                  const Interpreter::Values& values);

}  // namespace skidpad::nn
