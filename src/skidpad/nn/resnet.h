#pragma once

#include "skidpad/nn/safetensors.h"

namespace skidpad::nn {

// What the tensors alone do not tell. The defaults are ResNet v1.5.
struct ResNetStrides {
  bool in_first_stage = false;
  bool before_bottleneck = false;  // On a block's first 1x1 convolution, as in v1.
};

// A ResNet of basic or bottleneck blocks, from timm's, torchvision's or transformers' tensor names.
// Batch normalisation is folded into the convolutions.
//
// The input "image" is Nx3xHxW, already normalised. The values "stem", "stage1" to "stage4" and
// "pooled" lead to the output "logits", or "pooled" is the output if there is no classifier.
// Weights are named like "stem.conv.weight", "stage3.0.conv1.bias" and "classifier.weight".
// A missing, misshapen or unused tensor is an InputError.
Graph ResNetGraph(TensorMap tensors, ResNetStrides strides = {});

// The same from a folder that FindHubModel gave. Errors name the file.
Graph ReadResNet(const std::filesystem::path& folder);

// Makes `value` the only output, and drops the nodes after it and their weights.
void CutGraph(Graph& graph, const std::string& value);

}  // namespace skidpad::nn
