#pragma once

#include "skidpad/nn/safetensors.h"

namespace skidpad::nn {

// VGG16's five blocks of convolutions, from timm's or torchvision's "features.N" tensors. The input
// "image" is Nx3xHxW, already normalised. The values "stage1" to "stage5" follow each block's pool,
// and the last is the output. Other tensors are ignored.
Graph Vgg16Graph(TensorMap tensors);

}  // namespace skidpad::nn
