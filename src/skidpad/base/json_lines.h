#pragma once

#include <filesystem>
#include <functional>
#include <istream>

#include "skidpad/base/json.h"

namespace skidpad {

using EntryVisitor = std::function<void(std::string_view text, std::size_t line)>;

// Cuts a JSON text into entries without holding more than one: the objects of a list, or else the
// values that follow one another. A list whose first object `is_part` is one entry. Comment lines
// are skipped, and a damaged line does not spoil the next.
void SplitJsonEntries(std::istream& stream, const std::filesystem::path& path,
                      std::size_t first_line, bool (*is_part)(std::string_view text),
                      const EntryVisitor& take);

// Refuses an entry over 32 MB, which the splitter has cut short.
Json ParseJsonEntry(std::string_view text, const std::string& where);

// Streams a file of JSON Lines, one JSON object or a list of them. A damaged entry is an error.
void ReadJsonValues(const std::filesystem::path& path,
                    const std::function<void(const Json&, const std::string& where)>& visit);

// Keys match in any letter case, with or without underscores. Null counts as missing.
const Json* FindMember(const Json& object, std::string_view name);

}  // namespace skidpad
