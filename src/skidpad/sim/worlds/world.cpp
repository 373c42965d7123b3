#include "skidpad/sim/worlds/world.h"

#include <nlohmann/json.hpp>

namespace skidpad {

std::shared_ptr<const World> OpenWorld(const Fields& holder) {
  const Json& stored = holder.Value("world");
  for (const WorldKind& kind : WorldKinds()) {
    if (!stored.is_object() || stored.value("name", Json()) != kind.name) continue;
    std::vector<std::string_view> keys = kind.keys;
    keys.insert(keys.end(), {"name", "version"});
    const Fields fields = holder.Table("world", keys);
    const int version = fields.Integer("version", {1, 1e6});
    if (version <= kind.newest_version) return kind.open(fields, version);
  }
  holder.Reject("world", "this skidpad has no such world or version; upgrade it");
}

}  // namespace skidpad
