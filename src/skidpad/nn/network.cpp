#include "skidpad/nn/network.h"

#include "skidpad/base/escape.h"
#include "skidpad/base/files.h"
#include "skidpad/nn/conversion.h"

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
                                    std::string_view python, std::string_view note = "") {
  throw InputError(
      "this is {}, which skidpad does not read. Convert it to ONNX where it was trained:\n"
      "  python -m pip install onnx onnxscript\n  python -c \"{}\" {} {}{}",
      what, python, ShellQuote(path.string()),
      ShellQuote(fs::path(path).replace_extension(".onnx").string()), note);
}

[[noreturn]] void ExplainPickle(const fs::path& path) {
  ExplainConversion(
      path, "a pickled PyTorch file",
      "import sys, torch; m = torch.load(sys.argv[1], 'cpu', weights_only=False).eval(); "
      "torch.onnx.export(m, (torch.zeros(1, 3, 66, 200),), sys.argv[2])",
      "\nPut in your input's shape. If the file is a state_dict, build the model first and call "
      "load_state_dict.");
}

std::unique_ptr<Network> LoadByContent(const fs::path& path, const fs::path& structure) {
  const std::string start = ReadPart(path, 0, 64);
  const bool is_keras = start.starts_with("\x89HDF") ||
                        (start.starts_with("PK") && ZipLists(path, "model.weights.h5"));
  if (!structure.empty() && !is_keras)
    throw InputError("--structure goes with Keras weights, and this file holds none");
  if (is_keras || start.find("TFL3") == 4) return MakeOnnxNetwork(Convert(path, structure));
  if (start.starts_with('{') && start.find("\":") != std::string::npos)
    throw InputError("this is JSON. If it is a Keras model's structure, name its weights instead");
  if (start.starts_with("\x80")) ExplainPickle(path);
  if (start.starts_with("version https://git-lfs")) {
    throw InputError("this is a Git LFS pointer, not the model. Run 'git lfs pull'");
  }
  if (!start.starts_with("PK")) return MakeOnnxNetwork(ReadOnnxModel(path));
  if (ZipLists(path, "/constants.pkl")) return LoadTorchScript(path);
  if (ZipLists(path, "/archive_format") || ZipLists(path, "serialized_exported_program")) {
    ExplainConversion(
        path, "a torch.export archive",
        "import sys, torch; torch.onnx.export(torch.export.load(sys.argv[1]), f=sys.argv[2])");
  }
  if (ZipLists(path, "data.pkl")) ExplainPickle(path);
  throw InputError("this zip archive holds no TorchScript model, or it is cut short");
}

}  // namespace

std::unique_ptr<Network> LoadNetwork(const fs::path& path, const fs::path& structure) {
  OpenFile(path);
  if (!structure.empty()) OpenFile(structure);
  try {
    if (!fs::is_regular_file(path)) throw InputError("a model must be a plain file");
    if (fs::file_size(path) > kMaxModelBytes)
      throw InputError("the file is larger than the limit of 2 GB");
    return LoadByContent(path, structure);
  } catch (const InputError& error) {
    throw InputError("{}: {}", path.string(), error.what());
  }
}

}  // namespace skidpad::nn
