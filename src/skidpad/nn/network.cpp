#include "skidpad/nn/network.h"

#include "skidpad/base/escape.h"
#include "skidpad/base/files.h"
#include "skidpad/nn/onnx_file.h"

namespace skidpad::nn {
namespace {

namespace fs = std::filesystem;

std::string ReadPart(const fs::path& path, std::uintmax_t offset, std::size_t size) {
  std::ifstream file = OpenFile(path);
  std::string bytes(size, '\0');
  file.seekg(static_cast<std::streamoff>(offset)).read(bytes.data(), std::ssize(bytes));
  bytes.resize(static_cast<std::size_t>(file.gcount()));
  return bytes;
}

// A zip archive lists its members at its end.
bool ZipLists(const fs::path& path, std::string_view member) {
  const std::uintmax_t size = fs::file_size(path);
  const std::uintmax_t tail = std::min<std::uintmax_t>(size, 4 * kMegabyte);
  return ReadPart(path, size - tail, tail).find(member) != std::string::npos;
}

[[noreturn]] void ExplainConversion(const fs::path& path, std::string_view what,
                                    std::string_view setup, std::string_view python,
                                    std::string_view note = "") {
  throw InputError(
      "this is {}, which skidpad does not read. Convert it to ONNX where it was trained:\n  "
      "{}python -c \"{}\" {} {}{}",
      what, setup, python, ShellQuote(path.string()),
      ShellQuote(fs::path(path).replace_extension(".onnx").string()), note);
}

[[noreturn]] void ExplainKeras(const fs::path& path) {
  ExplainConversion(
      path, "a Keras model", "pip install tf2onnx && ",
      "import sys, keras, numpy; m = keras.models.load_model(sys.argv[1], compile=False); "
      "m(numpy.zeros((1, *m.input_shape[1:]), 'float32')); m.export(sys.argv[2], format='onnx')",
      "\nWith Keras 2, replace the last call by tf2onnx.convert.from_keras(m, "
      "output_path=sys.argv[2]).");
}

[[noreturn]] void ExplainPickle(const fs::path& path) {
  ExplainConversion(
      path, "a pickled PyTorch file", "",
      "import sys, torch; m = torch.load(sys.argv[1], 'cpu', weights_only=False).eval(); "
      "torch.onnx.export(m, (torch.zeros(1, 3, 66, 200),), sys.argv[2])",
      "\nPut in your input's shape. If the file is a state_dict, build the model first and call "
      "load_state_dict.");
}

std::unique_ptr<Network> LoadByContent(const fs::path& path) {
  const std::string start = ReadPart(path, 0, 64);
  if (start.starts_with("\x89HDF")) ExplainKeras(path);
  if (start.starts_with("\x80")) ExplainPickle(path);
  if (start.starts_with("version https://git-lfs")) {
    throw InputError("this is a Git LFS pointer, not the model. Run 'git lfs pull'");
  }
  if (!start.starts_with("PK")) return MakeOnnxNetwork(ReadOnnx(path));
  if (ZipLists(path, "/constants.pkl")) return LoadTorchScript(path);
  if (ZipLists(path, "model.weights.h5")) ExplainKeras(path);
  if (ZipLists(path, "/archive_format") || ZipLists(path, "serialized_exported_program")) {
    ExplainConversion(
        path, "a torch.export archive", "",
        "import sys, torch; torch.onnx.export(torch.export.load(sys.argv[1]), f=sys.argv[2])");
  }
  if (ZipLists(path, "data.pkl")) ExplainPickle(path);
  throw InputError("this zip archive holds no TorchScript model, or it is cut short");
}

}  // namespace

std::unique_ptr<Network> LoadNetwork(const fs::path& path) {
  OpenFile(path);
  try {
    if (!fs::is_regular_file(path)) throw InputError("a model must be a plain file");
    if (fs::file_size(path) > kMaxModelBytes)
      throw InputError("the file is larger than the limit of 2 GB");
    return LoadByContent(path);
  } catch (const InputError& error) {
    throw InputError("{}: {}", path.string(), error.what());
  }
}

}  // namespace skidpad::nn
