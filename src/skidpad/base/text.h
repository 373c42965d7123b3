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

// Such as "1 drive" or "2 drives".
std::string Counted(std::size_t count, std::string_view noun);

}  // namespace skidpad
