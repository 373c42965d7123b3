#include "skidpad/run/relocation.h"

#include <nlohmann/json.hpp>

namespace skidpad {
namespace {

namespace fs = std::filesystem;

// The longest end of `path` that exists in a folder at or above `near`.
fs::path FoundAgain(const fs::path& path, const fs::path& near) {
  std::error_code ignored;
  if (!path.is_absolute() || fs::exists(path, ignored)) return path;
  for (fs::path end = path.relative_path(); !end.empty();
       end = end.string().substr(std::min(end.string().size(), end.begin()->string().size() + 1))) {
    if (end.is_absolute()) break;
    for (fs::path folder = near; folder.has_relative_path(); folder = folder.parent_path()) {
      if (fs::is_regular_file(folder / end, ignored)) return folder / end;
    }
  }
  return path;
}

}  // namespace

void RelocateWorld(Json& holder, const fs::path& stored_in) {
  if (!holder.is_object() || !holder.contains("world") || !holder["world"].contains("folder"))
    return;
  Json& folder = holder["world"]["folder"];
  if (!folder.is_string()) return;
  const fs::path index = fs::path(folder.get<std::string>()) / "world.json";
  folder = FoundAgain(index, fs::absolute(stored_in).lexically_normal()).parent_path().string();
}

Json Relocated(Json stored, const fs::path& stored_in) {
  if (!stored.is_object()) return stored;
  if (stored.contains("photo")) stored["photo"] = Relocated(stored["photo"], stored_in);
  for (const char* key : {"path", "model", "driver", "agent", "card"}) {
    if (stored.contains(key) && stored[key].is_string())
      stored[key] =
          FoundAgain(stored[key].get<std::string>(), fs::absolute(stored_in).lexically_normal())
              .string();
  }
  return stored;
}

}  // namespace skidpad
