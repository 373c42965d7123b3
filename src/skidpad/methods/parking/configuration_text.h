#pragma once

// The three ways in which people write a configuration.

#include <string>
#include <string_view>

#include "skidpad/base/json.h"
#include "skidpad/sim/parking_lot.h"

namespace skidpad::parking {

// In Indago's spelling.
Json ToJson(const Configuration& configuration);
// Such as 10#4#0.45#[7, 18]#(-7.94, 2.85).
std::string ToText(const Configuration& configuration);

// From an object in Indago's spelling or in the thesis's, whose spots count from 1, or from a
// string in the text form. The result is valid, and errors start with `where`.
Configuration ConfigurationFromJson(const Json& value, const std::string& where);

// The same for an episode's entry, which holds its configuration under a key or among its own.
Configuration ConfigurationIn(const Json& entry, const std::string& where);

// Python's tuples, sets and single quotes as JSON. Brackets left open at the end are closed, as the
// thesis's figure needs.
std::string LiteralToJson(std::string_view literal);

}  // namespace skidpad::parking
