#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace skidpad {

// Drops spaces, tabs, line ends and no-break spaces at both ends.
std::string_view Trim(std::string_view text);
std::string Lowercase(std::string_view text);
// Lower case with underscores for hyphens and spaces, so that "Speed-Limit" is "speed_limit".
std::string NormalName(std::string_view name);
// Shortened for a message, on one line.
std::string Excerpt(std::string_view text);

// A finite number with a decimal point, and nothing else.
std::optional<double> ParseNumber(std::string_view text);

// "Did you mean 'x'?" for the nearest of `known`, or the whole list if none is near.
std::string SuggestName(std::string_view name, std::span<const std::string_view> known);

// Orders digit runs by value: "test.2" comes before "test.10".
bool NaturalLess(std::string_view a, std::string_view b);

std::string Utf16ToUtf8(std::string_view bytes, bool big_endian);
// Valid UTF-8 is kept. Any other byte is read as Latin-1, which is what older editors save.
std::string RepairUtf8(std::string_view bytes);
std::string Base64(std::string_view bytes);
// Safe inside the text or a quoted attribute of HTML and XML.
std::string EscapeMarkup(std::string_view text);
// Stays plain text in Markdown, also in a table's cell.
std::string EscapeMarkdown(std::string_view text);
// Such as "1 drive" or "2 drives".
std::string Counted(std::size_t count, std::string_view noun);
// One word for a POSIX shell.
std::string ShellQuote(std::string_view text);

}  // namespace skidpad
