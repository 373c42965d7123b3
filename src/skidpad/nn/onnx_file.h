#pragma once

#include <filesystem>
#include <set>
#include <string>

#include "skidpad/nn/graph.h"

namespace skidpad::nn {

inline constexpr std::size_t kMaxModelBytes = (std::size_t{1} << 31U) - 1;

// External weights must lie in the model's folder or below it. Local functions are inlined.
Graph ReadOnnx(const std::filesystem::path& path);
// Works even where ReadOnnx refuses the model's types.
std::set<std::string> OperatorsIn(const std::filesystem::path& path);
// A file that holds one TensorProto, as ONNX's test data does.
TensorData ReadOnnxTensor(const std::filesystem::path& path);

std::string EncodeOnnx(const Graph& graph);
// The model that `graph` was read from, as one file, with nothing changed but its weights.
std::string WithWeightsOf(const Graph& graph, const std::filesystem::path& original);

}  // namespace skidpad::nn
