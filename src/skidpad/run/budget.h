#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace skidpad {

// A number of simulations, or a wall time that includes generating the cases.
struct Budget {
  enum class Unit { kSimulations, kSeconds };
  Unit unit = Unit::kSeconds;
  double amount = 60;

  static constexpr std::string_view kRule =
      "must be a count of simulations such as 500, or a time such as 90s, 10m or 3h";
  // Nothing for text that breaks that rule.
  static std::optional<Budget> Parse(std::string_view text);
  [[nodiscard]] std::string Text() const;
};

}  // namespace skidpad
