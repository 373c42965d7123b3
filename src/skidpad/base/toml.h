#pragma once

#include <filesystem>
#include <string_view>

#include "skidpad/base/json.h"

namespace skidpad {

// TOML as JSON, so that one reader (Fields) checks both.
Json ParseToml(std::string_view text, std::string_view where);
Json ReadToml(const std::filesystem::path& path);

// An object of plain values, tables of them, and lists of such tables.
std::string ToToml(const Json& object);

}  // namespace skidpad
