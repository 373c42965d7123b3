#pragma once

#include <filesystem>

#include "skidpad/nn/onnx_model.h"

namespace skidpad::nn {

// A Keras or TFLite file as ONNX, whose `files` are the originals. `structure` is the JSON that
// goes with bare weights; without it, that is the .json file of the same name.
//
// The converter is in converter/. Its results are kept under SKIDPAD_HOME, by their content.
OnnxModel Convert(const std::filesystem::path& model, std::filesystem::path structure = {});

}  // namespace skidpad::nn
