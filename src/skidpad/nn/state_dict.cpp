#include "skidpad/nn/state_dict.h"

#include <algorithm>
#include <array>

#include "skidpad/base/text.h"
#include "skidpad/base/zip_archive.h"
#include "skidpad/nn/onnx_file.h"
#include "skidpad/nn/pickle.h"

namespace skidpad::nn {
namespace {

using Kind = PickleValue::Kind;
using Storages = std::map<std::string_view, std::string>;

constexpr std::array<std::pair<std::string_view, ElementType>, 7> kStorageTypes{
    {{"FloatStorage", ElementType::kFloat},
     {"DoubleStorage", ElementType::kDouble},
     {"HalfStorage", ElementType::kHalf},
     {"BFloat16Storage", ElementType::kBfloat16},
     {"LongStorage", ElementType::kInt64},
     {"IntStorage", ElementType::kInt32},
     {"BoolStorage", ElementType::kBool}}};

// A storage's id is ("storage", type, key, device, size).
std::string_view KeyOf(const PickleValue& storage) { return storage[0][2].text; }

ElementType TypeOf(const PickleValue& storage) {
  for (const auto& [name, type] : kStorageTypes) {
    if (name == storage[0][1].text) return type;
  }
  throw InputError("tensors of type '{}' are not read", Excerpt(storage[0][1].text));
}

void RefuseCode(const Pickle& pickle) {
  for (const PickleValue& value : pickle.values()) {
    if (value.kind != Kind::kGlobal) continue;
    const std::string name = fmt::format("{}.{}", value.module, value.text);
    if (name != "collections.OrderedDict" && name != "torch._utils._rebuild_tensor_v2" &&
        (value.module != "torch" || !value.text.ends_with("Storage"))) {
      throw InputError(
          "its pickle asks for '{}', and skidpad runs no pickled code. Save only the state_dict",
          Excerpt(name));
    }
  }
}

// `arguments` are the storage, the offset, the sizes and the strides.
TensorData Rebuild(const PickleValue& arguments, const Storages& storages,
                   std::size_t& bytes_left) {
  TensorData tensor{.type = TypeOf(arguments[0])};
  for (const PickleValue* size : arguments[2].items) tensor.shape.push_back(size->integer);
  const std::size_t count = ElementCount(tensor.shape);
  const std::size_t width = ElementBytes(tensor.type);
  const auto storage = storages.find(KeyOf(arguments[0]));
  if (storage == storages.end() || count * width > bytes_left)
    throw InputError("a tensor has no data, or the weights are over the limit of 2 GB");
  bytes_left -= count * width;
  for (std::size_t i = 0; i < count; ++i) {
    auto place = static_cast<std::size_t>(arguments[1].integer);
    for (std::size_t axis = tensor.shape.size(), rest = i; axis-- > 0;) {
      const auto size = static_cast<std::size_t>(tensor.shape[axis]);
      place += rest % size * static_cast<std::size_t>(arguments[3][axis].integer);
      rest /= size;
    }
    if (place >= storage->second.size() / width) throw InputError("a tensor lies outside its data");
    tensor.bytes.append(storage->second, place * width, width);
  }
  return tensor;
}

std::map<std::string, TensorData> TensorsOf(const Pickle& pickle, const Storages& storages) {
  std::map<std::string, TensorData> tensors;
  std::size_t bytes_left = kMaxModelBytes;
  const std::vector<const PickleValue*>& entries = pickle.root().entries;
  for (std::size_t i = 0; i + 1 < entries.size(); i += 2) {
    const PickleValue& value = *entries[i + 1];
    if (value.kind == Kind::kCall && value[0].text == "_rebuild_tensor_v2")
      tensors.emplace(entries[i]->text, Rebuild(value[1], storages, bytes_left));
  }
  return tensors;
}

std::map<std::string, TensorData> ParseArchive(std::string_view bytes) {
  const ZipArchive archive(bytes);
  const std::string name = archive.Find("data.pkl").value_or("data.pkl");
  const std::string pickled = archive.Read(name, kMaxModelBytes);
  ByteReader reader(pickled);
  const Pickle pickle(reader);
  RefuseCode(pickle);
  Storages storages;
  std::size_t bytes_left = kMaxModelBytes;
  for (const PickleValue& value : pickle.values()) {
    if (value.kind != Kind::kPersistent || storages.contains(KeyOf(value))) continue;
    std::string& data = storages[KeyOf(value)];
    data = archive.Read(fmt::format("{}data/{}", name.substr(0, name.rfind('/') + 1), KeyOf(value)),
                        bytes_left);
    bytes_left -= data.size();
  }
  return TensorsOf(pickle, storages);
}

// Before torch 1.6: three pickles of header, the object, the storages' keys, and their data.
std::map<std::string, TensorData> ParseStream(std::string_view bytes) {
  ByteReader reader(bytes);
  for (int i = 0; i < 3; ++i) RefuseCode(Pickle(reader));
  const Pickle pickle(reader);
  RefuseCode(pickle);
  std::map<std::string_view, std::size_t> widths;
  for (const PickleValue& value : pickle.values()) {
    if (value.kind == Kind::kPersistent) widths[KeyOf(value)] = ElementBytes(TypeOf(value));
  }
  const Pickle keys(reader);
  Storages storages;
  for (const PickleValue* key : keys.root().items)
    storages[key->text] = reader.Take(reader.Number(8) * widths[key->text]);
  return TensorsOf(pickle, storages);
}

}  // namespace

std::map<std::string, TensorData> ParseStateDict(std::string_view bytes) {
  return bytes.starts_with("PK") ? ParseArchive(bytes) : ParseStream(bytes);
}

}  // namespace skidpad::nn
