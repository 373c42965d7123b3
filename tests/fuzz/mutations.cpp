#include "fuzz/mutations.h"

#include <array>
#include <cstring>

#include "skidpad/nn/network.h"
#include "skidpad/nn/onnx_file.h"

namespace skidpad::fuzz {
namespace {

constexpr std::array kTokens{"0",
                             "-1",
                             "1",
                             "2",
                             "3",
                             "0.5",
                             "-0.0",
                             "1e-9",
                             "1e-320",
                             "1e6",
                             "1e18",
                             "1e308",
                             "-1e308",
                             "65536",
                             "2147483647",
                             "2147483648",
                             "-2147483648",
                             "4294967296",
                             "9223372036854775807",
                             "18446744073709551615",
                             "nan",
                             "inf",
                             "NaN",
                             "null",
                             "true",
                             "\"\"",
                             "\"x\"",
                             "[]",
                             "{}",
                             "[0]",
                             "[[]]",
                             "[0,0]",
                             "[[0,0]]",
                             "[null]",
                             "[1,2,3]"};
constexpr auto kIntegers = std::to_array<std::int64_t>(
    {0, 0, 1, 1, 2, 2, 3, 4, 5, 7, 17, -1, -1, -2, -5, 1000, INT32_MAX, INT64_MAX, INT64_MIN});
constexpr std::array kAttributes{"axis",      "axes",     "pads",   "strides",
                                 "dilations", "group",    "perm",   "kernel_shape",
                                 "ceil_mode", "keepdims", "transB", "to"};

template <class List>
auto& AnyOf(List& list, Rng& rng) {
  return *std::next(list.begin(), static_cast<std::ptrdiff_t>(rng.Index(list.size())));
}

// The place and length of the token around a random letter.
std::pair<std::size_t, std::size_t> AnyToken(const std::string& text, Rng& rng) {
  constexpr std::string_view kBreaks = " \t\n,;:=[]{}()#<>";
  const std::size_t at = rng.Index(text.size());
  if (text[at] == '[' || text[at] == '{') {
    int depth = 0;
    for (std::size_t i = at; i < text.size(); ++i) {
      depth += static_cast<int>(text[i] == '[' || text[i] == '{');
      depth -= static_cast<int>(text[i] == ']' || text[i] == '}');
      if (depth == 0) return {at, i + 1 - at};
    }
  }
  const std::size_t start = text.find_last_of(kBreaks, at) + 1;
  return {start, std::min(text.find_first_of(kBreaks, start), text.size()) - start};
}

void ChangeIntegers(std::vector<std::int64_t>& list, Rng& rng) {
  if (list.empty() || rng.Index(6) == 0) {
    list.push_back(AnyOf(kIntegers, rng));
  } else if (list.size() > 1 && rng.Index(6) == 0) {
    list.pop_back();
  } else {
    AnyOf(list, rng) = AnyOf(kIntegers, rng);
  }
}

void ChangeTensor(nn::TensorData& tensor, Rng& rng) {
  if (tensor.type == nn::ElementType::kInt64 && !tensor.bytes.empty() && rng.Index(4) != 0) {
    std::memcpy(&tensor.bytes[8 * rng.Index(tensor.bytes.size() / 8)], &AnyOf(kIntegers, rng), 8);
    return;
  }
  ChangeIntegers(tensor.shape, rng);
  const std::size_t count = std::min<std::size_t>(nn::ElementCount(tensor.shape), 1000);
  tensor.bytes.resize(count * nn::ElementBytes(tensor.type));
}

void ChangeNode(nn::Node& node, const nn::Node& other, Rng& rng) {
  static const std::vector<std::string> operators = nn::SupportedOperators();
  const std::size_t choice = rng.Index(8);
  if (choice == 0) {
    node.op = AnyOf(operators, rng);
  } else if (choice == 1 && !node.inputs.empty()) {
    node.inputs.pop_back();
  } else if (choice == 2 && !node.inputs.empty() && !other.inputs.empty()) {
    AnyOf(node.inputs, rng) = AnyOf(other.inputs, rng);
  } else if (choice == 3 && !other.inputs.empty()) {
    node.inputs.push_back(AnyOf(other.inputs, rng));
  } else if (choice == 4 || node.attributes.empty()) {
    ChangeIntegers(node.attributes[AnyOf(kAttributes, rng)].ints, rng);
  } else {
    ChangeIntegers(AnyOf(node.attributes, rng).second.ints, rng);
  }
}

}  // namespace

std::string WithAwkwardToken(std::string text, Rng& rng) {
  if (text.empty()) return text;
  const auto [start, length] = AnyToken(text, rng);
  const auto [other_start, other_length] = AnyToken(text, rng);
  const std::string token =
      rng.Index(4) == 0 ? text.substr(other_start, other_length) : AnyOf(kTokens, rng);
  return text.replace(start, length, token);
}

std::string WithAwkwardHeader(std::string bytes, Rng& rng) {
  std::uint64_t size = 0;
  if (bytes.size() < sizeof size) return bytes;
  std::memcpy(&size, bytes.data(), sizeof size);
  const std::string header = WithAwkwardToken(bytes.substr(sizeof size, size), rng);
  bytes.replace(sizeof size, size, header);
  size = header.size();
  std::memcpy(bytes.data(), &size, sizeof size);
  return bytes;
}

std::string WithAwkwardNode(const std::filesystem::path& model, Rng& rng) {
  nn::Graph graph = nn::ReadOnnx(model);
  const std::size_t choice = rng.Index(8);
  if (choice == 0 && !graph.inputs.empty()) {
    ChangeIntegers(AnyOf(graph.inputs, rng).shape, rng);
  } else if (choice < 4 && !graph.weights.empty()) {
    ChangeTensor(AnyOf(graph.weights, rng).second, rng);
  } else if (!graph.nodes.empty()) {
    const nn::Node other = AnyOf(graph.nodes, rng);
    ChangeNode(AnyOf(graph.nodes, rng), other, rng);
  }
  return nn::EncodeOnnx(graph);
}

}  // namespace skidpad::fuzz
