#pragma once

#include <string_view>

namespace skidpad {

std::string_view ProgramVersion();

}  // namespace skidpad
