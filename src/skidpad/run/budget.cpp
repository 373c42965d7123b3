#include "skidpad/run/budget.h"

#include <fmt/format.h>

#include "skidpad/base/text.h"

namespace skidpad {

std::optional<Budget> Budget::Parse(std::string_view text) {
  constexpr double kLargest = 1e12;
  const std::string lower = Lowercase(Trim(text));
  const double seconds_each = lower.ends_with('s')   ? 1
                              : lower.ends_with('m') ? 60
                              : lower.ends_with('h') ? 3600
                                                     : 0;
  const bool timed = seconds_each > 0;
  const double number =
      ParseNumber(std::string_view(lower).substr(0, lower.size() - (timed ? 1 : 0))).value_or(0);
  // "1.000" may well mean a thousand.
  if (number <= 0 || number > kLargest ||
      (!timed && lower.find_first_not_of("0123456789") != std::string::npos)) {
    return std::nullopt;
  }
  return timed ? Budget{Unit::kSeconds, number * seconds_each} : Budget{Unit::kSimulations, number};
}

std::string Budget::Text() const {
  return unit == Unit::kSeconds ? fmt::format("{}s", amount) : fmt::format("{:.0f}", amount);
}

}  // namespace skidpad
