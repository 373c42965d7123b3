#include "skidpad/nn/safetensors.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <nlohmann/json.hpp>

#include "skidpad/base/files.h"
#include "skidpad/base/json.h"
#include "skidpad/base/text.h"
#include "skidpad/nn/onnx_file.h"

namespace skidpad::nn {
namespace {

namespace fs = std::filesystem;

static_assert(std::endian::native == std::endian::little, "safetensors files are little-endian");

constexpr std::string_view kMetadataKey = "__metadata__";
constexpr std::size_t kMaxHeaderBytes = 16 * kMegabyte;

using TypeName = std::pair<ElementType, std::string_view>;
constexpr std::array<TypeName, 10> kTypeNames{{{ElementType::kFloat, "F32"},
                                               {ElementType::kUint8, "U8"},
                                               {ElementType::kInt8, "I8"},
                                               {ElementType::kInt16, "I16"},
                                               {ElementType::kInt32, "I32"},
                                               {ElementType::kInt64, "I64"},
                                               {ElementType::kBool, "BOOL"},
                                               {ElementType::kHalf, "F16"},
                                               {ElementType::kDouble, "F64"},
                                               {ElementType::kBfloat16, "BF16"}}};

struct Entry {
  std::string name;
  TensorData tensor;  // Without its bytes.
  std::uint64_t begin = 0;
  std::uint64_t end = 0;
};

bool IsListOfSizes(const Json& value) {
  return value.is_array() && std::ranges::all_of(value, [](const Json& size) {
           return size.is_number_unsigned() && size.get<std::uint64_t>() <= kMaxModelBytes;
         });
}

Entry ReadEntry(const std::string& name, const Json& value) {
  const auto member = [&](const char* key) {
    return value.is_object() ? value.value(key, Json()) : Json();
  };
  const Json type = member("dtype");
  const Json shape = member("shape");
  const Json offsets = member("data_offsets");
  if (!type.is_string() || !IsListOfSizes(shape) || !IsListOfSizes(offsets) || offsets.size() != 2)
    throw InputError("{} must have a dtype, a shape and two data_offsets", Excerpt(ToText(value)));
  const auto* known = std::ranges::find(kTypeNames, type.get<std::string>(), &TypeName::second);
  if (known == kTypeNames.end())
    throw InputError("the type {} is not supported", Excerpt(ToText(type)));
  Entry entry{name, {known->first, shape.get<Shape>()}, offsets[0], offsets[1]};
  const std::size_t needed = ElementCount(entry.tensor.shape) * ElementBytes(entry.tensor.type);
  if (entry.end != entry.begin + needed) {
    throw InputError("data_offsets are {}, but shape {} needs {} bytes", ToText(offsets),
                     ShapeText(entry.tensor.shape), needed);
  }
  return entry;
}

Metadata ReadMetadata(const Json& value) {
  if (value.is_null()) return {};
  if (!value.is_object() || !std::ranges::all_of(value, &Json::is_string))
    throw InputError("{} = {}: must map names to text", kMetadataKey, Excerpt(ToText(value)));
  return value.get<Metadata>();
}

Safetensors Read(std::istream& file, std::uintmax_t file_bytes) {
  if (file_bytes > kMaxModelBytes) throw InputError("the file is larger than the limit of 2 GB");
  std::uint64_t header_bytes = 0;
  file.read(reinterpret_cast<char*>(&header_bytes), sizeof header_bytes);
  if (std::memcmp(&header_bytes, "version ", sizeof header_bytes) == 0)
    throw InputError("this is a Git LFS pointer, not the weights. Run 'git lfs pull'");
  if (!file || header_bytes > std::min(kMaxHeaderBytes, file_bytes - sizeof header_bytes))
    throw InputError("this is no safetensors file, or it is cut short: its header does not fit");
  std::string text(header_bytes, '\0');
  file.read(text.data(), std::ssize(text));
  const Json header = ParseJson(text, "the header");
  if (!header.is_object()) throw InputError("the header must be a JSON object");

  Safetensors result{.metadata = ReadMetadata(header.value(kMetadataKey, Json()))};
  std::vector<Entry> entries;
  for (const auto& [name, value] : header.items()) {
    try {
      if (name != kMetadataKey) entries.push_back(ReadEntry(name, value));
    } catch (const InputError& error) {
      throw InputError("tensor '{}': {}", Excerpt(name), error.what());
    }
  }
  std::ranges::sort(entries, {}, [](const Entry& e) { return std::pair(e.begin, e.end); });
  const std::uint64_t data_bytes = file_bytes - sizeof header_bytes - header_bytes;
  std::uint64_t position = 0;
  for (Entry& entry : entries) {
    if (entry.begin != position) {
      throw InputError("tensor '{}' starts at byte {}; it must follow the one before, at {}",
                       Excerpt(entry.name), entry.begin, position);
    }
    if (entry.end > data_bytes) {
      throw InputError("the file is cut short: tensor '{}' ends at byte {} of {}",
                       Excerpt(entry.name), entry.end, data_bytes);
    }
    entry.tensor.bytes.resize(entry.end - entry.begin);
    if (!file.read(entry.tensor.bytes.data(), std::ssize(entry.tensor.bytes)))
      throw InputError("tensor '{}' cannot be read", Excerpt(entry.name));
    position = entry.end;
    result.tensors[entry.name] = std::move(entry.tensor);
  }
  if (position != data_bytes)
    throw InputError("{} bytes at the end belong to no tensor", data_bytes - position);
  return result;
}

float FromHalf(std::uint16_t bits) {
  const int exponent = bits >> 10U & 31U;
  const auto fraction = static_cast<float>(bits & 1023U);
  const float size = exponent == 31  ? (fraction == 0 ? INFINITY : NAN)
                     : exponent == 0 ? std::ldexp(fraction, -24)
                                     : std::ldexp(1024 + fraction, exponent - 25);
  return bits >> 15U != 0 ? -size : size;
}

template <class Stored, class Convert>
std::vector<float> Converted(const std::string& bytes, const Convert& convert) {
  std::vector<float> values(bytes.size() / sizeof(Stored));
  for (std::size_t i = 0; i < values.size(); ++i) {
    Stored stored{};
    std::memcpy(&stored, bytes.data() + i * sizeof stored, sizeof stored);
    values[i] = convert(stored);
  }
  return values;
}

}  // namespace

Safetensors ReadSafetensors(const fs::path& path) {
  std::ifstream file = OpenFile(path);
  try {
    if (!fs::is_regular_file(path)) throw InputError("weights must be a plain file");
    return Read(file, fs::file_size(path));
  } catch (const InputError& error) {
    throw InputError("{}: {}", path.string(), error.what());
  }
}

std::string EncodeSafetensors(const TensorMap& tensors, const Metadata& metadata) {
  Json header = Json::object();
  if (!metadata.empty()) header[kMetadataKey] = metadata;
  std::string data;
  // Wide types go first, so that every tensor is aligned for readers that map the file.
  for (const std::size_t width : {8, 4, 2, 1}) {
    for (const auto& [name, tensor] : tensors) {
      if (ElementBytes(tensor.type) != width) continue;
      if (tensor.bytes.size() != ElementCount(tensor.shape) * width)
        throw std::invalid_argument("the bytes of tensor " + name + " do not fill its shape");
      header[name] = {
          {"dtype", std::ranges::find(kTypeNames, tensor.type, &TypeName::first)->second},
          {"shape", tensor.shape},
          {"data_offsets", {data.size(), data.size() + tensor.bytes.size()}}};
      data += tensor.bytes;
    }
  }
  std::string text = ToText(header);
  text.resize((text.size() + 7) / 8 * 8, ' ');
  const std::uint64_t header_bytes = text.size();
  return std::string(reinterpret_cast<const char*>(&header_bytes), sizeof header_bytes) + text +
         data;
}

std::vector<float> ToFloats(const TensorData& tensor) {
  switch (tensor.type) {
    case ElementType::kFloat:
      return tensor.Floats();
    case ElementType::kHalf:
      return Converted<std::uint16_t>(tensor.bytes, FromHalf);
    case ElementType::kBfloat16:
      return Converted<std::uint16_t>(
          tensor.bytes, [](std::uint32_t bits) { return std::bit_cast<float>(bits << 16U); });
    case ElementType::kDouble:
      return Converted<double>(tensor.bytes, [](double v) { return static_cast<float>(v); });
    default:
      throw InputError("a tensor holds integers where weights must be floating-point numbers");
  }
}

}  // namespace skidpad::nn
