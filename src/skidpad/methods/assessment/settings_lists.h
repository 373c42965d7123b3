#pragma once

#include "skidpad/base/fields.h"

namespace skidpad::assessment {

// A list of texts, or one text as a list of one. Whole numbers count as text.
std::vector<std::string> Texts(const Fields& fields, std::string_view key,
                               const std::vector<std::string>& fallback = {});

}  // namespace skidpad::assessment
