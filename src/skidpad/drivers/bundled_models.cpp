#include <dlfcn.h>
#include <link.h>

#include <cstdlib>

#include "skidpad/base/error.h"
#include "skidpad/drivers/subject.h"

namespace skidpad {
namespace {

// The program, library or Python module that this code is part of.
std::filesystem::path FindOwnBinary() {
  Dl_info unused{};
  void* found = nullptr;
  dladdr1(reinterpret_cast<void*>(&FindOwnBinary), &unused, &found, RTLD_DL_LINKMAP);
  const std::string_view library = found != nullptr ? static_cast<link_map*>(found)->l_name : "";
  std::error_code ignored;
  return std::filesystem::canonical(library.empty() ? "/proc/self/exe" : library, ignored);
}

// Found on loading, because a library's path can be relative to a folder that is left later.
const std::filesystem::path kOwnBinary = FindOwnBinary();

}  // namespace

std::filesystem::path BundledModels() {
  if (const char* chosen = std::getenv("SKIDPAD_MODELS")) return chosen;
  std::error_code ignored;
  for (std::filesystem::path above = kOwnBinary; above.has_relative_path();) {
    above = above.parent_path();
    std::filesystem::path models = above / "share/skidpad/models";
    if (std::filesystem::is_directory(models, ignored)) return models;
  }
  throw InputError(
      "the bundled models are not in share/skidpad/models of any folder above {}. Install skidpad "
      "again, or set SKIDPAD_MODELS to their folder",
      kOwnBinary.string());
}

}  // namespace skidpad
