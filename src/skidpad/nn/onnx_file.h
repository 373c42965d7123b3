#pragma once

#include <filesystem>
#include <string>

#include "skidpad/nn/onnx_model.h"

namespace skidpad::nn {

// Branches and loops are left out, so only a graph without them can be run from this form.
Graph GraphOf(const OnnxModel& whole);
inline Graph ReadOnnx(const std::filesystem::path& path) { return GraphOf(ReadOnnxModel(path)); }
// Works even where ReadOnnx refuses the model's types.
std::set<std::string> OperatorsIn(const std::filesystem::path& path);
// A file that holds one TensorProto, as ONNX's test data does.
TensorData ReadOnnxTensor(const std::filesystem::path& path);

std::string EncodeOnnx(const Graph& graph);
// The model that `graph` was read from, with nothing changed but its weights.
std::string WithWeightsOf(const Graph& graph, const OnnxModel& original);

}  // namespace skidpad::nn
