#pragma once

#include <filesystem>
#include <set>
#include <string>

#include "skidpad/nn/graph.h"

namespace skidpad::nn {

inline constexpr std::size_t kMaxModelBytes = (std::size_t{1} << 31U) - 1;

// An ONNX model of any operators, in one piece: nothing in it refers to another file.
struct OnnxModel {
  std::string bytes;
  std::vector<Port> inputs;
  std::size_t output_count = 0;
  std::set<std::string> operators;  // Those of its branches and loops too.
  bool scales_bytes = false;        // It starts by scaling its input as one would 0 to 255.
  std::vector<std::filesystem::path> files;  // The model and its external weights.
};

// External weights must lie in the model's folder or below it. Local functions are inlined.
OnnxModel ReadOnnxModel(const std::filesystem::path& path);
OnnxModel ToOnnxModel(const Graph& graph);

// Throws TooLarge if, with inputs of these shapes, some tensor is known to pass the limit.
void CheckTensorSizes(const OnnxModel& model, const std::vector<Shape>& input_shapes);
// Of one pass, roughly, in multiply-adds.
double EstimateWork(const OnnxModel& model, const std::vector<Shape>& input_shapes);

}  // namespace skidpad::nn
