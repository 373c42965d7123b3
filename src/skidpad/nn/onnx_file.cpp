#include "skidpad/nn/onnx_file.h"

#include <algorithm>
#include <cstring>

#include "skidpad/base/files.h"
#include "skidpad/base/text.h"
#include "skidpad/nn/onnx_proto.h"

namespace skidpad::nn {
namespace {

namespace fs = std::filesystem;

// Narrow integers and 16-bit floats are stored in the low bytes of wider numbers.
template <class Numbers>
std::string LowBytes(const Numbers& numbers, std::size_t width) {
  std::string bytes;
  for (const auto& number : numbers) bytes.append(reinterpret_cast<const char*>(&number), width);
  return bytes;
}

Attribute ReadAttribute(onnx::AttributeProto& proto) {
  using enum Attribute::Kind;
  switch (proto.type()) {
    case onnx::AttributeProto::INT:
      return {.kind = kInt, .ints = {proto.i()}};
    case onnx::AttributeProto::INTS:
      return {.kind = kInts, .ints = {proto.ints().begin(), proto.ints().end()}};
    case onnx::AttributeProto::FLOAT:
      return {.kind = kFloat, .floats = {proto.f()}};
    case onnx::AttributeProto::FLOATS:
      return {.kind = kFloats, .floats = {proto.floats().begin(), proto.floats().end()}};
    case onnx::AttributeProto::STRING:
      return {.kind = kText, .texts = {proto.s()}};
    case onnx::AttributeProto::STRINGS:
      return {.kind = kTexts, .texts = {proto.strings().begin(), proto.strings().end()}};
    case onnx::AttributeProto::TENSOR:
      return {.kind = kTensor, .tensor = ReadTensor(*proto.mutable_t())};
    default:
      return {};  // Such as a subgraph. Its operator is refused by name.
  }
}

void WritePort(const Port& port, onnx::ValueInfoProto& proto) {
  proto.set_name(port.name);
  auto& tensor = *proto.mutable_type()->mutable_tensor_type();
  tensor.set_elem_type(static_cast<int>(port.type));
  for (const std::int64_t size : port.shape) {
    auto& dim = *tensor.mutable_shape()->add_dim();
    if (size == kFreeSize) {
      dim.set_dim_param("batch");
    } else {
      dim.set_dim_value(size);
    }
  }
}

void WriteTensor(const TensorData& tensor, onnx::TensorProto& proto) {
  proto.set_data_type(static_cast<int>(tensor.type));
  proto.mutable_dims()->Assign(tensor.shape.begin(), tensor.shape.end());
  proto.set_raw_data(tensor.bytes);
}

void WriteAttribute(const Attribute& attribute, onnx::AttributeProto& proto) {
  using enum Attribute::Kind;
  switch (attribute.kind) {
    case kInt:
      proto.set_type(onnx::AttributeProto::INT);
      proto.set_i(attribute.ints.at(0));
      break;
    case kInts:
      proto.set_type(onnx::AttributeProto::INTS);
      proto.mutable_ints()->Assign(attribute.ints.begin(), attribute.ints.end());
      break;
    case kFloat:
      proto.set_type(onnx::AttributeProto::FLOAT);
      proto.set_f(attribute.floats.at(0));
      break;
    case kFloats:
      proto.set_type(onnx::AttributeProto::FLOATS);
      proto.mutable_floats()->Assign(attribute.floats.begin(), attribute.floats.end());
      break;
    case kText:
      proto.set_type(onnx::AttributeProto::STRING);
      proto.set_s(attribute.texts.at(0));
      break;
    case kTexts:
      proto.set_type(onnx::AttributeProto::STRINGS);
      for (const std::string& text : attribute.texts) proto.add_strings(text);
      break;
    case kTensor:
      proto.set_type(onnx::AttributeProto::TENSOR);
      WriteTensor(attribute.tensor, *proto.mutable_t());
      break;
  }
}

}  // namespace

bool IsStandardDomain(const std::string& domain) { return domain.empty() || domain == "ai.onnx"; }

std::string OperatorOf(const onnx::NodeProto& node) {
  return IsStandardDomain(node.domain()) ? node.op_type() : node.domain() + "." + node.op_type();
}

Port ReadPort(const onnx::ValueInfoProto& proto) {
  if (proto.has_type() && !proto.type().has_tensor_type()) {
    throw Unsupported("sequences, maps and optional values are not supported");
  }
  const auto& tensor = proto.type().tensor_type();
  Port port{
      proto.name(),
      {},
      tensor.elem_type() == 0 ? ElementType::kFloat : ElementTypeFromOnnx(tensor.elem_type())};
  for (const auto& size : tensor.shape().dim()) {
    port.shape.push_back(size.has_dim_value() && size.dim_value() >= 0 ? size.dim_value()
                                                                       : kFreeSize);
  }
  return port;
}

TensorData ReadTensor(onnx::TensorProto& proto) {
  TensorData tensor{ElementTypeFromOnnx(proto.data_type()),
                    {proto.dims().begin(), proto.dims().end()}};
  const std::size_t width = ElementBytes(tensor.type);
  const std::size_t size = ElementCount(tensor.shape) * width;
  if (proto.has_raw_data()) {
    tensor.bytes = std::move(*proto.mutable_raw_data());
  } else if (tensor.type == ElementType::kFloat) {
    tensor.bytes = LowBytes(proto.float_data(), width);
  } else if (tensor.type == ElementType::kDouble) {
    tensor.bytes = LowBytes(proto.double_data(), width);
  } else if (tensor.type == ElementType::kInt64) {
    tensor.bytes = LowBytes(proto.int64_data(), width);
  } else {
    tensor.bytes = LowBytes(proto.int32_data(), width);
  }
  if (tensor.bytes.size() != size) {
    throw InputError("tensor '{}' has {} bytes, and its shape {} needs {}", Excerpt(proto.name()),
                     tensor.bytes.size(), ShapeText(tensor.shape), size);
  }
  return tensor;
}

onnx::ModelProto ParseModel(const std::string& bytes) {
  onnx::ModelProto model;
  if (!model.ParseFromString(bytes) || model.graph().output().empty())
    throw InputError("this is not an ONNX, TorchScript, Keras or TFLite model, or it is cut short");
  return model;
}

std::set<std::string> OperatorsIn(const fs::path& path) {
  const onnx::ModelProto model = ParseModel(ReadFile(path, kMaxModelBytes));
  std::set<std::string> operators;
  for (const auto& node : model.graph().node()) operators.insert(OperatorOf(node));
  return operators;
}

Graph GraphOf(const OnnxModel& whole) {
  onnx::ModelProto model = ParseModel(whole.bytes);
  Graph graph{.inputs = whole.inputs, .files = whole.files};
  for (const auto& opset : model.opset_import()) {
    if (IsStandardDomain(opset.domain())) graph.opset = opset.version();
  }
  onnx::GraphProto& proto = *model.mutable_graph();
  for (auto& weight : *proto.mutable_initializer())
    graph.weights[weight.name()] = ReadTensor(weight);
  for (const auto& output : proto.output()) graph.outputs.push_back(ReadPort(output));
  for (auto& source : *proto.mutable_node()) {
    Node& node = graph.nodes.emplace_back();
    node.op = OperatorOf(source);
    node.inputs.assign(source.input().begin(), source.input().end());
    node.outputs.assign(source.output().begin(), source.output().end());
    for (auto& attribute : *source.mutable_attribute())
      node.attributes[attribute.name()] = ReadAttribute(attribute);
    if (node.attributes.contains("broadcast") && node.attributes.contains("axis")) {
      throw Unsupported(
          "{}: broadcasting as before opset 7 is not supported; export the model again", node.op);
    }
  }
  return graph;
}

TensorData ReadOnnxTensor(const fs::path& path) {
  onnx::TensorProto proto;
  if (!proto.ParseFromString(ReadFile(path, kMaxModelBytes)))
    throw InputError("{}: not an ONNX tensor", path.string());
  return ReadTensor(proto);
}

std::string WithWeightsOf(const Graph& graph, const OnnxModel& original) {
  onnx::ModelProto model = ParseModel(original.bytes);
  const auto replace = [](const TensorData& tensor, onnx::TensorProto& proto) {
    const std::string name = proto.name();
    proto.Clear();
    proto.set_name(name);
    WriteTensor(tensor, proto);
  };
  for (auto& weight : *model.mutable_graph()->mutable_initializer())
    replace(graph.weights.at(weight.name()), weight);
  return model.SerializeAsString();
}

std::string EncodeOnnx(const Graph& graph) {
  onnx::ModelProto model;
  model.set_ir_version(8);
  model.set_producer_name("skidpad");
  model.add_opset_import()->set_version(graph.opset);
  onnx::GraphProto& proto = *model.mutable_graph();
  proto.set_name("model");
  for (const Port& port : graph.inputs) WritePort(port, *proto.add_input());
  for (const Port& port : graph.outputs) WritePort(port, *proto.add_output());
  for (const auto& [name, tensor] : graph.weights) {
    onnx::TensorProto& weight = *proto.add_initializer();
    weight.set_name(name);
    WriteTensor(tensor, weight);
  }
  for (const Node& node : graph.nodes) {
    onnx::NodeProto& target = *proto.add_node();
    target.set_op_type(node.op);
    for (const std::string& name : node.inputs) target.add_input(name);
    for (const std::string& name : node.outputs) target.add_output(name);
    for (const auto& [name, attribute] : node.attributes) {
      onnx::AttributeProto& written = *target.add_attribute();
      written.set_name(name);
      WriteAttribute(attribute, written);
    }
  }
  return model.SerializeAsString();
}

}  // namespace skidpad::nn
