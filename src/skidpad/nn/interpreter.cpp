#include "skidpad/nn/interpreter.h"

#include <fmt/ranges.h>

#include <set>

#include "skidpad/base/text.h"
#include "skidpad/nn/tensor_limit.h"

namespace skidpad::nn {

namespace {

// No tensor is longer, so clamping changes no meaning, and sums and products cannot overflow.
Shape WithinSizeLimit(Shape values) {
  if (values.size() > 4096) throw InputError("has a list of {} axes or sizes", values.size());
  constexpr std::int64_t kLimit = (std::int64_t{1} << 31U) + 1;
  for (std::int64_t& value : values) value = std::clamp(value, -kLimit, kLimit);
  return values;
}

std::size_t LargestTensorFor(const Interpreter::Values& weights_and_inputs) {
  std::size_t bytes = 0;
  for (const auto& [name, tensor] : weights_and_inputs) bytes += tensor.nbytes();
  return LargestTensorBytes(bytes);
}

}  // namespace

const at::Tensor& Call::operator[](std::size_t input) const {
  if (!Given(input)) throw InputError("input {} is missing", input);
  return inputs_[input];
}

const Attribute* Call::Find(std::string_view name) const {
  const auto found = node_.attributes.find(name);
  return found == node_.attributes.end() ? nullptr : &found->second;
}

std::int64_t Call::Int(std::string_view name, std::int64_t fallback) const {
  return Find(name) != nullptr ? Find(name)->ints.at(0) : fallback;
}

double Call::Float(std::string_view name, double fallback) const {
  return Find(name) != nullptr ? Find(name)->floats.at(0) : fallback;
}

std::string Call::Text(std::string_view name, std::string_view fallback) const {
  return Find(name) != nullptr ? Find(name)->texts.at(0) : std::string(fallback);
}

Shape Call::Ints(std::string_view name, const Shape& fallback) const {
  return Find(name) != nullptr ? WithinSizeLimit(Find(name)->ints) : fallback;
}

Shape Call::InputOrInts(std::size_t input, std::string_view name) const {
  if (!Given(input)) return Ints(name);
  const at::Tensor list = inputs_[input].to(at::kCPU, at::kLong).contiguous();
  const auto* first = list.const_data_ptr<std::int64_t>();
  return WithinSizeLimit({first, first + list.numel()});
}

std::int64_t Axis(std::int64_t axis, std::int64_t rank) {
  if (axis < -rank || axis >= rank)
    throw InputError("there is no axis {} in {} dimensions", axis, rank);
  return axis < 0 ? axis + rank : axis;
}

void Define(OperatorTable& table, const std::string& name, at::Tensor (*compute)(const Call&)) {
  table[name] = [compute](const Call& call) { return Tensors{compute(call)}; };
}

const OperatorTable& Operators() {
  static const OperatorTable operators = [] {
    OperatorTable table;
    AddElementwiseOperators(table);
    AddShapeOperators(table);
    AddLayerOperators(table);
    AddRecurrentOperators(table);
    AddResizeOperator(table);
    return table;
  }();
  return operators;
}

std::vector<std::string> SupportedOperators() {
  std::vector<std::string> names;
  for (const auto& [name, compute] : Operators()) names.push_back(name);
  return names;
}

Interpreter::Interpreter(Graph graph)
    : graph_(std::move(graph)), last_used_by_(graph_.nodes.size()) {
  std::set<std::string> missing;
  for (const Node& node : graph_.nodes) {
    if (!Operators().contains(node.op)) missing.insert(Excerpt(node.op));
  }
  if (!missing.empty()) {
    throw Unsupported(
        "training and GPUs need libtorch, for which skidpad lacks the ONNX operator{} {}",
        missing.size() > 1 ? "s" : "", fmt::join(missing, ", "));
  }
  for (auto& [name, data] : graph_.weights)
    weights_[name] = ToTensor(std::exchange(data, {})).to(device_);
  graph_.weights.clear();

  std::set<std::string> used_later;
  for (const Port& port : graph_.outputs) used_later.insert(port.name);
  for (std::size_t i = graph_.nodes.size(); i-- > 0;) {
    for (const std::string& name : graph_.nodes[i].inputs) {
      if (used_later.insert(name).second) last_used_by_[i].push_back(name);
    }
  }
}

Call Interpreter::CallOf(const Node& node, const Values& values) const {
  Tensors inputs;
  for (const std::string& name : node.inputs) {
    const auto value = values.find(name);
    if (!name.empty() && value == values.end())
      throw InputError("nothing before it computes '{}'", Excerpt(name));
    inputs.push_back(name.empty() ? at::Tensor() : value->second);
  }
  return {node, graph_.opset, std::move(inputs)};
}

Interpreter::Values Interpreter::Evaluate(const Tensors& inputs, bool keep_all,
                                          const Watch& watch) const {
  Values values(weights_.begin(), weights_.end());
  for (std::size_t i = 0; i < graph_.inputs.size(); ++i)
    values[graph_.inputs[i].name] = inputs.at(i).to(device_);
  const TensorLimit limit(LargestTensorFor(values));
  for (std::size_t i = 0; i < graph_.nodes.size(); ++i) {
    const Node& node = graph_.nodes[i];
    try {
      const Call call = CallOf(node, values);
      const Tensors results = Operators().find(node.op)->second(call);
      for (std::size_t k = 0; k < node.outputs.size(); ++k) {
        if (node.outputs[k].empty()) continue;
        if (k >= results.size()) throw Unsupported("output {} is not supported", k + 1);
        if (results[k].dim() > 64) throw InputError("gives {} dimensions", results[k].dim());
        TensorLimit::Check(ElementCount(results[k].sizes().vec()) * results[k].itemsize());
        values[node.outputs[k]] = results[k].to(device_);  // Shapes and constants start on the CPU.
      }
      if (watch) watch(node, call, results);
    } catch (const Unsupported& error) {
      throw Unsupported("{}: {}", node.op, error.what());
    } catch (const TooLarge& error) {
      throw TooLarge("node {} ({}): {}", i + 1, node.op, error.what());
    } catch (const std::exception& error) {
      throw InputError("node {} ({}): {}", i + 1, node.op, Gist(error));
    }
    if (keep_all) continue;
    for (const std::string& name : last_used_by_[i]) values.erase(name);
  }
  for (const Port& port : graph_.outputs) {
    if (!values.contains(port.name))
      throw InputError("nothing computes the output '{}'", Excerpt(port.name));
  }
  return values;
}

Interpreter::Values Interpreter::Trace(const Tensors& inputs) const {
  return Evaluate(inputs, /*keep_all=*/true, {});
}

Tensors Interpreter::Run(const Tensors& inputs, const Watch& watch) const {
  const Values values = Evaluate(inputs, /*keep_all=*/false, watch);
  Tensors outputs;
  for (const Port& port : graph_.outputs) outputs.push_back(values.at(port.name));
  return outputs;
}

std::vector<TensorData> RunGraph(Graph graph, const std::vector<TensorData>& inputs) {
  Tensors tensors;
  for (const TensorData& input : inputs) tensors.push_back(ToTensor(input));
  std::vector<TensorData> outputs;
  for (const at::Tensor& output : Interpreter(std::move(graph)).Run(tensors))
    outputs.push_back(FromTensor(output));
  return outputs;
}

}  // namespace skidpad::nn
