#include "skidpad/nn/conversion.h"

#include <cstdlib>
#include <nlohmann/json.hpp>

#include "skidpad/base/child_process.h"
#include "skidpad/base/files.h"
#include "skidpad/base/hash.h"
#include "skidpad/base/python.h"

namespace skidpad::nn {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kLauncher =
#include "converter/launch.py.inc"
    ;

Json ConverterSources() {
  Json sources;
#include "converter_sources.inc"
  return sources;
}

fs::path ToolsHome() {
  for (const auto& [name, below] :
       {std::pair{"SKIDPAD_HOME", ""}, {"XDG_CACHE_HOME", "skidpad"}, {"HOME", ".cache/skidpad"}}) {
    if (const char* value = std::getenv(name); value != nullptr && *value != '\0')
      return fs::absolute(value) / below;
  }
  throw InputError("converting needs a folder for its tools. Set SKIDPAD_HOME to one");
}

// The build's own is known to suit TensorFlow.
std::string ConverterPython() {
  const bool chosen = std::getenv("SKIDPAD_PYTHON") != nullptr;
  return !chosen && fs::exists(SKIDPAD_BUILD_PYTHON) ? SKIDPAD_BUILD_PYTHON : FindPython().program;
}

bool HoldsOnlyWeights(const fs::path& model) {
  const std::string bytes = ReadFile(model, kMaxModelBytes);
  return bytes.starts_with("\x89HDF") && bytes.find("model_config") == std::string::npos;
}

void RunConverter(const std::vector<fs::path>& files, const fs::path& out) {
  std::vector<std::string> words{ConverterPython(), "-I", "-c", std::string(kLauncher), out};
  for (const fs::path& file : files) words.push_back(fs::absolute(file));
  ChildProcess launcher(words, std::chrono::seconds(2));
  launcher.Send({{"home", ToolsHome().string()}, {"sources", ConverterSources()}});
  const Json answer = launcher.Receive().value_or(Json{{"broken", "the converter did not answer"}});
  if (answer.contains("refusal")) throw InputError("{}", answer["refusal"].get<std::string>());
  if (answer.contains("broken")) throw std::runtime_error(answer["broken"].get<std::string>());
}

}  // namespace

OnnxModel Convert(const fs::path& model, fs::path structure) {
  if (const fs::path beside = fs::path(model).replace_extension(".json");
      structure.empty() && fs::exists(beside) && HoldsOnlyWeights(model))
    structure = beside;
  std::vector<fs::path> files{model};
  if (!structure.empty()) files.push_back(structure);
  const std::string key = Sha256(std::string(kLauncher) + ToText(ConverterSources()), files);
  const fs::path kept = ToolsHome() / "converted" / (key.substr(0, 32) + ".onnx");
  if (!fs::exists(kept)) RunConverter(files, kept);
  OnnxModel converted = ReadOnnxModel(kept);
  converted.files = std::move(files);
  return converted;
}

}  // namespace skidpad::nn
