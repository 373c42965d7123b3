#pragma once

// Image classifiers of the ResNet family run in oneDNN, at batch size one. Weights are packed once,
// where torch packs them on every call, and a gradient needs no second forward pass.

#include "skidpad/nn/network.h"

namespace skidpad::nn {

// The graph as a program of ReversibleSessions, or null if it holds anything else or the device is
// not the CPU. `input` is 1xCxHxW. The program does not refer to the graph.
std::unique_ptr<Program> CompileResidual(const Graph& graph, const Shape& input);

}  // namespace skidpad::nn
