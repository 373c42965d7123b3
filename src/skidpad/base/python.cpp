#include "skidpad/base/python.h"

#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <sstream>

#include "skidpad/base/error.h"
#include "skidpad/base/host.h"

namespace skidpad {
namespace {

constexpr std::string_view kPythonLauncher = R"(
import importlib, sys
packages, module, argument = sys.argv[1:]
sys.path[:1] = [packages] if packages else []
try:
    import skidpad
except ImportError as error:
    print(f"skidpad: {sys.executable} cannot import skidpad: {error}. Install the package there, "
          "or set SKIDPAD_PYTHON to a Python that has it", file=sys.stderr)
    sys.exit(2)
sys.exit(importlib.import_module(module).main(argument))
)";

bool CanBeStarted(const std::string& program) {
  if (program.find('/') != std::string::npos) return access(program.c_str(), X_OK) == 0;
  const char* path = std::getenv("PATH");
  std::istringstream folders(path != nullptr ? path : "/usr/bin:/bin");
  for (std::string folder; std::getline(folders, folder, ':');) {
    if (access((std::filesystem::path(folder) / program).c_str(), X_OK) == 0) return true;
  }
  return false;
}

}  // namespace

PythonHome FindPython() {
  namespace fs = std::filesystem;
  if (const Host* host = CurrentHost()) return host->python;
  const fs::path folder = fs::read_symlink("/proc/self/exe").parent_path();
  // An environment's own, even where a batch job has not activated it.
  std::string program = fs::exists(folder / "python3") ? (folder / "python3").string() : "python3";
  if (const char* chosen = std::getenv("SKIDPAD_PYTHON"); chosen != nullptr && *chosen != '\0')
    program = chosen;
  if (!CanBeStarted(program))
    throw InputError("this needs Python, and there is no {}. Set SKIDPAD_PYTHON to one", program);
  return {program, fs::exists(folder / "python" / "skidpad") ? (folder / "python").string() : ""};
}

std::string ChosenPython(const std::string& program) {
  if (program.empty()) return FindPython().program;
  if (!CanBeStarted(program)) throw InputError("{}: no such Python", program);
  return program;
}

std::vector<std::string> PythonCommand(std::string_view module) {
  const PythonHome python = FindPython();
  return {python.program, "-c", std::string(kPythonLauncher), python.packages, std::string(module)};
}

}  // namespace skidpad
