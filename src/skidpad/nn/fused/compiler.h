#pragma once

// Convolutional networks of any shape run in kernels of our own: residual, depthwise and gated
// blocks, pools, and their gradients. Other nodes are gathered in islands, which ONNX Runtime runs.

#include "skidpad/nn/folded_graph.h"
#include "skidpad/nn/network.h"

namespace skidpad::nn::fused {

// A program of ReversibleSessions, or null if the graph has too little for the kernels to do.
std::unique_ptr<Program> Compile(FoldedGraph folded);

}  // namespace skidpad::nn::fused
