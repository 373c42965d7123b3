#pragma once

#include <fmt/format.h>

#include <stdexcept>
#include <utility>

namespace skidpad {

// The user's input or usage is wrong. The message names the place, the value and the rule.
// Any other exception means a broken tool. Neither ever counts as the subject's failure.
class InputError : public std::runtime_error {
 public:
  template <class... Args>
  explicit InputError(fmt::format_string<Args...> format, Args&&... args)
      : std::runtime_error(fmt::format(format, std::forward<Args>(args)...)) {}
};

}  // namespace skidpad
