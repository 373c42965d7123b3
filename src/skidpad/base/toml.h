#pragma once

#include <filesystem>
#include <set>
#include <string_view>

#include "skidpad/base/json.h"

namespace skidpad {

// TOML as JSON, so that one reader (Fields) checks both.
Json ParseToml(std::string_view text, std::string_view where);
Json ReadToml(const std::filesystem::path& path);

// As "table.key" in NormalName's spelling, the keys of tables whose line ends in a comment that
// starts with `word`. A comment on a table's own line gives "table".
std::set<std::string> KeysMarked(std::string_view text, std::string_view word);

// An object of plain values, tables of them, and lists of such tables.
std::string ToToml(const Json& object);

}  // namespace skidpad
