#pragma once

// What the files that handle ONNX's own messages share.

#include <onnx/onnx_pb.h>

#include "skidpad/nn/graph.h"

namespace skidpad::nn {

bool IsStandardDomain(const std::string& domain);
std::string OperatorOf(const onnx::NodeProto& node);
Port ReadPort(const onnx::ValueInfoProto& proto);
// Takes the values out of `proto`.
TensorData ReadTensor(onnx::TensorProto& proto);
onnx::ModelProto ParseModel(const std::string& bytes);

}  // namespace skidpad::nn
