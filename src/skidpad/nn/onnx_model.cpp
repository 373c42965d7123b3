#include "skidpad/nn/onnx_model.h"

#include <onnx/inliner/inliner.h>
#include <onnx/shape_inference/implementation.h>

#include <algorithm>

#include "skidpad/base/files.h"
#include "skidpad/base/text.h"
#include "skidpad/nn/onnx_file.h"
#include "skidpad/nn/onnx_proto.h"

namespace skidpad::nn {
namespace {

namespace fs = std::filesystem;

void ForEachGraph(onnx::GraphProto& graph, const std::function<void(onnx::GraphProto&)>& visit) {
  visit(graph);
  for (auto& node : *graph.mutable_node()) {
    for (auto& attribute : *node.mutable_attribute()) {
      if (attribute.has_g()) ForEachGraph(*attribute.mutable_g(), visit);
      for (auto& branch : *attribute.mutable_graphs()) ForEachGraph(branch, visit);
    }
  }
}

void ForEachTensor(onnx::GraphProto& top, const std::function<void(onnx::TensorProto&)>& visit) {
  const auto visit_sparse = [&](onnx::SparseTensorProto& sparse) {
    visit(*sparse.mutable_values());
    visit(*sparse.mutable_indices());
  };
  ForEachGraph(top, [&](onnx::GraphProto& graph) {
    std::ranges::for_each(*graph.mutable_initializer(), visit);
    std::ranges::for_each(*graph.mutable_sparse_initializer(), visit_sparse);
    for (auto& node : *graph.mutable_node()) {
      for (auto& attribute : *node.mutable_attribute()) {
        if (attribute.has_t()) visit(*attribute.mutable_t());
        if (attribute.has_sparse_tensor()) visit_sparse(*attribute.mutable_sparse_tensor());
        std::ranges::for_each(*attribute.mutable_tensors(), visit);
        std::ranges::for_each(*attribute.mutable_sparse_tensors(), visit_sparse);
      }
    }
  });
}

// Follows links. A model may itself be a link, with its weights at the other end. In Hugging Face's
// cache, a file of CACHE/models--NAME/snapshots leads to that model's blobs or to the cache's.
bool LiesBeside(const fs::path& file, const fs::path& model) {
  const auto lies_in = [real = fs::canonical(file)](const fs::path& folder) {
    return *real.lexically_relative(folder).begin() != "..";
  };
  const fs::path folder = fs::canonical(fs::absolute(model).parent_path());
  for (fs::path above = folder; above.has_relative_path(); above = above.parent_path()) {
    const fs::path repository = above.parent_path();
    if (above.filename() == "snapshots" && repository.filename().string().starts_with("models--") &&
        (lies_in(repository / "blobs") || lies_in(repository.parent_path() / "blobs")))
      return true;
  }
  return lies_in(folder) || lies_in(fs::canonical(model).parent_path());
}

class ExternalWeights {
 public:
  explicit ExternalWeights(const fs::path& model) : files_{model} {}

  void ReadInto(onnx::TensorProto& proto) {
    if (proto.data_location() != onnx::TensorProto::EXTERNAL) return;
    fs::path location;
    double offset = 0;
    std::optional<double> length;
    for (const auto& entry : proto.external_data()) {
      if (entry.key() == "location") location = fs::path(entry.value()).lexically_normal();
      if (entry.key() == "offset") offset = ParseNumber(entry.value()).value_or(-1);
      if (entry.key() == "length") length = ParseNumber(entry.value()).value_or(-1);
    }
    const fs::path path = Find(location, proto.name());
    const double size =
        length ? *length
               : static_cast<double>(ElementCount({proto.dims().begin(), proto.dims().end()}) *
                                     ElementBytes(ElementTypeFromOnnx(proto.data_type())));
    total_bytes_ += size;
    if (total_bytes_ > kMaxModelBytes)
      throw InputError("the weights are larger than the limit of 2 GB");
    if (offset < 0 || size < 0 || offset + size > static_cast<double>(fs::file_size(path)))
      throw InputError("{} is too short to hold tensor '{}'", path.string(), Excerpt(proto.name()));
    std::string& bytes = *proto.mutable_raw_data();
    bytes.resize(static_cast<std::size_t>(size));
    std::ifstream file = OpenFile(path);
    if (!file.seekg(static_cast<std::streamoff>(offset)).read(bytes.data(), std::ssize(bytes)))
      throw InputError("cannot read tensor '{}' from {}", Excerpt(proto.name()), path.string());
    proto.clear_external_data();
    proto.clear_data_location();
  }

  [[nodiscard]] const std::vector<fs::path>& files() const { return files_; }

 private:
  fs::path Find(const fs::path& location, const std::string& tensor) {
    if (location.empty() || location.is_absolute() || *location.begin() == "..") {
      throw InputError(
          "tensor '{}' is stored in '{}'; external weights must be in the model's folder",
          Excerpt(tensor), Excerpt(location.string()));
    }
    fs::path path = files_.front().parent_path() / location;
    if (!fs::is_regular_file(path)) {
      throw InputError("its weights are in {}, which is missing. Keep that file beside the model",
                       path.string());
    }
    if (!LiesBeside(path, files_.front()))
      throw InputError("{} is a link that leads out of the model's folder", path.string());
    if (std::ranges::find(files_, path) == files_.end()) files_.push_back(path);
    return path;
  }

  std::vector<fs::path> files_;
  double total_bytes_ = 0;
};

// An exporter saves an image's scaling as one of the first nodes.
bool ScalesBytes(const onnx::GraphProto& graph) {
  std::map<std::string, std::vector<float>> constants;
  const auto note = [&](const std::string& name, const onnx::TensorProto& tensor) {
    if (tensor.data_type() != onnx::TensorProto::FLOAT || tensor.ByteSizeLong() > 4096) return;
    onnx::TensorProto copy = tensor;
    constants[name] = ReadTensor(copy).Floats();
  };
  for (const auto& weight : graph.initializer()) note(weight.name(), weight);
  for (const auto& node : graph.node()) {
    const std::string& op = node.op_type();
    if (op == "Conv" || op == "Gemm" || op == "MatMul") break;
    if (op == "Constant" && node.attribute_size() == 1 && node.output_size() == 1)
      note(node.output(0), node.attribute(0).t());
    for (const std::string& name : node.input()) {
      for (const float value : constants[name]) {
        if (op == "Mul" ? value > 0 && value < 0.02F : (op == "Div" || op == "Sub") && value > 50)
          return true;
      }
    }
  }
  return false;
}

OnnxModel Describe(onnx::ModelProto proto, std::vector<fs::path> files) {
  const onnx::GraphProto& graph = proto.graph();
  OnnxModel model{.output_count = static_cast<std::size_t>(graph.output_size()),
                  .scales_bytes = ScalesBytes(graph),
                  .files = std::move(files)};
  std::set<std::string_view> weights;
  for (const auto& weight : graph.initializer()) weights.insert(weight.name());
  for (const auto& input : graph.input()) {
    if (!weights.contains(input.name())) model.inputs.push_back(ReadPort(input));
  }
  ForEachGraph(*proto.mutable_graph(), [&](const onnx::GraphProto& part) {
    for (const auto& node : part.node()) model.operators.insert(OperatorOf(node));
  });
  if (proto.ByteSizeLong() > kMaxModelBytes)
    throw InputError("the weights are larger than the limit of 2 GB");
  model.bytes = proto.SerializeAsString();
  return model;
}

// Its `value_info` has what can be told of each tensor's shape without a run.
onnx::ModelProto WithInferredShapes(const OnnxModel& model,
                                    const std::vector<Shape>& input_shapes) {
  onnx::ModelProto proto = ParseModel(model.bytes);
  onnx::GraphProto& graph = *proto.mutable_graph();
  for (auto& input : *graph.mutable_input()) {
    const auto port = std::ranges::find(model.inputs, input.name(), &Port::name);
    if (port == model.inputs.end()) continue;
    auto& sizes = *input.mutable_type()->mutable_tensor_type()->mutable_shape();
    sizes.clear_dim();
    for (const std::int64_t size : input_shapes.at(port - model.inputs.begin()))
      sizes.add_dim()->set_dim_value(size);
  }
  graph.clear_value_info();
  graph.clear_output();  // So that they are inferred like any other value.
  try {
    onnx::shape_inference::InferShapes(
        proto, onnx::OpSchemaRegistry::Instance(),
        onnx::ShapeInferenceOptions(false, 0, /*data_prop_val=*/true));
  } catch (const std::exception&) {
    graph.clear_value_info();  // What runs it will say what is wrong.
  }
  return proto;
}

double KnownElements(const onnx::ValueInfoProto& value) {
  double count = 1;
  for (const auto& size : value.type().tensor_type().shape().dim())
    count *= static_cast<double>(std::max<std::int64_t>(size.dim_value(), 1));
  return count;
}

}  // namespace

OnnxModel ReadOnnxModel(const fs::path& path) {
  onnx::ModelProto proto = ParseModel(ReadFile(path, kMaxModelBytes));
  if (!proto.functions().empty()) {
    try {
      onnx::inliner::InlineLocalFunctions(proto);
    } catch (const std::exception& error) {
      throw InputError("its local functions cannot be inlined: {}", error.what());
    }
    proto.clear_functions();
  }
  ExternalWeights weights(path);
  ForEachTensor(*proto.mutable_graph(), [&](auto& tensor) { weights.ReadInto(tensor); });
  return Describe(std::move(proto), weights.files());
}

OnnxModel ToOnnxModel(const Graph& graph) {
  return Describe(ParseModel(EncodeOnnx(graph)), graph.files);
}

void CheckTensorSizes(const OnnxModel& model, const std::vector<Shape>& input_shapes) {
  std::size_t given_bytes = model.bytes.size();
  for (const Shape& shape : input_shapes) given_bytes += ElementCount(shape) * sizeof(float);
  onnx::ModelProto proto = WithInferredShapes(model, input_shapes);
  ForEachGraph(*proto.mutable_graph(), [&](const onnx::GraphProto& part) {
    for (const auto& value : part.value_info())
      CheckTensorBytes(sizeof(float) * KnownElements(value), LargestTensorBytes(given_bytes));
  });
}

double EstimateWork(const OnnxModel& model, const std::vector<Shape>& input_shapes) {
  constexpr double kWorkAValue = 12;  // For its way through memory.
  const onnx::ModelProto proto = WithInferredShapes(model, input_shapes);
  std::map<std::string, double> elements;
  for (const auto& value : proto.graph().value_info())
    elements[value.name()] = KnownElements(value);
  std::map<std::string, Shape> weights;
  for (const auto& weight : proto.graph().initializer())
    weights[weight.name()] = {weight.dims().begin(), weight.dims().end()};
  double work = 0;
  for (const auto& node : proto.graph().node()) {
    if (node.input_size() == 0 || node.output_size() == 0) continue;
    if (node.op_type() == "DequantizeLinear" && weights.contains(node.input(0))) {
      weights[node.output(0)] = weights[node.input(0)];
      continue;
    }
    const double values = elements[node.output(0)];
    work += kWorkAValue * values;
    for (const std::string& name : node.input()) {
      if (!weights.contains(name) || weights[name].size() < 2) continue;
      const Shape& shape = weights[name];
      const auto size = static_cast<double>(ElementCount(shape));
      const auto by = [&](std::int64_t axis) { return size / std::max<double>(axis, 1); };
      work += shape.size() > 2 ? values * by(shape[0])
                               : std::max(size, values * by(std::max(shape[0], shape[1])));
    }
  }
  return work;
}

}  // namespace skidpad::nn
