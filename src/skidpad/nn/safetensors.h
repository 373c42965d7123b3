#pragma once

#include <filesystem>
#include <map>
#include <string>

#include "skidpad/nn/graph.h"

namespace skidpad::nn {

using TensorMap = std::map<std::string, TensorData>;
using Metadata = std::map<std::string, std::string>;

// A safetensors file: named tensors and free text, and no code.
struct Safetensors {
  TensorMap tensors;
  Metadata metadata;
};

// Every size and offset is checked against the file before memory is taken. The limit is 2 GB.
Safetensors ReadSafetensors(const std::filesystem::path& path);

// Equal contents give equal bytes.
std::string EncodeSafetensors(const TensorMap& tensors, const Metadata& metadata = {});

// The values of a tensor of any floating-point type. Throws an InputError for other types.
std::vector<float> ToFloats(const TensorData& tensor);

}  // namespace skidpad::nn
