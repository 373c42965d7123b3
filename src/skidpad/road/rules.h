#pragma once

#include <array>
#include <string_view>

namespace skidpad {

// kSbft reproduces the SBFT competition's pipeline, quirks included. docs/reference/roads.md lists
// each difference.
enum class Rules { kDefault, kSbft };
inline constexpr std::array<std::string_view, 2> kRulesNames{"default", "sbft"};

}  // namespace skidpad
