#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "skidpad/base/error.h"

namespace skidpad::nn {

// The model is sound, but uses something that skidpad cannot run.
class Unsupported : public InputError {
 public:
  using InputError::InputError;
};

// One damaged number in a model could otherwise take all of the machine's memory.
class TooLarge : public InputError {
 public:
  using InputError::InputError;
};

// For a model whose weights and inputs take this much. Real networks stay far below it, even with
// attention over every patch of a large image.
std::size_t LargestTensorBytes(std::size_t given_bytes);
// Throws TooLarge.
void CheckTensorBytes(double bytes, std::size_t limit);

// Numbered as in ONNX.
enum class ElementType {
  kFloat = 1,
  kUint8 = 2,
  kInt8 = 3,
  kInt16 = 5,
  kInt32 = 6,
  kInt64 = 7,
  kBool = 9,
  kHalf = 10,
  kDouble = 11,
  kBfloat16 = 16,
};

// Throws Unsupported for any other of ONNX's types.
ElementType ElementTypeFromOnnx(std::int64_t code);
std::size_t ElementBytes(ElementType type);

using Shape = std::vector<std::int64_t>;
inline constexpr std::int64_t kFreeSize = -1;

// Throws an InputError for a negative size, or a tensor beyond the limit of 2^31 elements.
std::size_t ElementCount(const Shape& shape);
// Such as "Nx3x66x200".
std::string ShapeText(const Shape& shape);

struct TensorData {
  ElementType type = ElementType::kFloat;
  Shape shape;
  std::string bytes;  // Row-major, in the machine's byte order.

  static TensorData FromFloats(Shape shape, std::span<const float> values);
  [[nodiscard]] std::vector<float> Floats() const;
};

// A model's input or output.
struct Port {
  std::string name;
  Shape shape;  // Empty if the file does not say.
  ElementType type = ElementType::kFloat;
};

std::vector<Port> WithShapes(std::vector<Port> ports, const std::vector<Shape>& shapes);

struct Attribute {
  enum class Kind { kInt, kInts, kFloat, kFloats, kText, kTexts, kTensor };
  Kind kind = Kind::kInts;
  std::vector<std::int64_t> ints;
  std::vector<float> floats;
  std::vector<std::string> texts;
  TensorData tensor;
};

struct Node {
  std::string op;
  std::vector<std::string> inputs;  // An empty name is an optional input left out.
  std::vector<std::string> outputs;
  std::map<std::string, Attribute, std::less<>> attributes;
};

// An ONNX graph, free of protobuf and torch. Nodes are in an order in which they can run.
struct Graph {
  std::int64_t opset = 17;
  std::vector<Port> inputs;
  std::vector<Port> outputs;
  std::vector<Node> nodes;
  std::map<std::string, TensorData> weights;
  std::vector<std::filesystem::path> files;  // The model and its external weights.
};

}  // namespace skidpad::nn
