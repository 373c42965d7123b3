#include "skidpad/nn/graph.h"

#include <cstring>

#include "skidpad/base/files.h"

namespace skidpad::nn {

std::size_t LargestTensorBytes(std::size_t given_bytes) {
  return 64 * kMegabyte + 1024 * given_bytes;
}

void CheckTensorBytes(double bytes, std::size_t limit) {
  if (bytes <= static_cast<double>(limit)) return;
  throw TooLarge("needs a tensor of {:.0f} MB, and the limit for a model of this size is {} MB",
                 bytes / kMegabyte, limit / kMegabyte);
}

std::vector<Port> WithShapes(std::vector<Port> ports, const std::vector<Shape>& shapes) {
  for (std::size_t i = 0; i < ports.size(); ++i) ports[i].shape = shapes.at(i);
  return ports;
}

ElementType ElementTypeFromOnnx(std::int64_t code) {
  using enum ElementType;
  for (const ElementType type :
       {kFloat, kUint8, kInt8, kInt16, kInt32, kInt64, kBool, kHalf, kDouble, kBfloat16}) {
    if (code == static_cast<std::int64_t>(type)) return type;
  }
  const char* name = code == 8                               ? "strings"
                     : code == 4 || code == 12 || code == 13 ? "unsigned integers of over 8 bits"
                     : code >= 17                            ? "8-bit floats and narrower types"
                                                             : "complex or untyped values";
  throw Unsupported("tensors of {} are not supported", name);
}

std::size_t ElementBytes(ElementType type) {
  using enum ElementType;
  if (type == kInt64 || type == kDouble) return 8;
  if (type == kFloat || type == kInt32) return 4;
  return type == kInt16 || type == kHalf || type == kBfloat16 ? 2 : 1;
}

std::size_t ElementCount(const Shape& shape) {
  constexpr std::int64_t kLimit = std::int64_t{1} << 31U;
  std::int64_t count = 1;
  std::int64_t extent = 1;  // An empty tensor still has strides, which must not overflow.
  for (const std::int64_t size : shape) {
    if (size < 0 || size > kLimit || extent * size > kLimit) {
      throw InputError("a tensor of shape {} must have from 0 to {} elements", ShapeText(shape),
                       kLimit);
    }
    count *= size;
    extent *= std::max<std::int64_t>(size, 1);
  }
  return static_cast<std::size_t>(count);
}

std::string ShapeText(const Shape& shape) {
  std::string text;
  for (const std::int64_t size : shape) {
    text += (text.empty() ? "" : "x") + (size == kFreeSize ? "N" : std::to_string(size));
  }
  return text.empty() ? "()" : text;
}

TensorData TensorData::FromFloats(Shape shape, std::span<const float> values) {
  return {ElementType::kFloat,
          std::move(shape),
          {reinterpret_cast<const char*>(values.data()), values.size_bytes()}};
}

std::vector<float> TensorData::Floats() const {
  std::vector<float> values(type == ElementType::kFloat ? bytes.size() / sizeof(float) : 0);
  if (!values.empty()) std::memcpy(values.data(), bytes.data(), values.size() * sizeof(float));
  return values;
}

}  // namespace skidpad::nn
