#pragma once

#include <array>
#include <climits>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <string_view>

namespace skidpad {

// Keys are kept sorted, so equal values always print as equal bytes.
using Json = nlohmann::json;

// Also reads Python's NaN and Infinity, as null. Errors start with `where`.
Json ParseJson(std::string_view text, std::string_view where);

// On one line. Numbers read back exactly.
std::string ToText(const Json& value);
// A string without its quotes, and anything else as above.
std::string PlainText(const Json& value);
// A key a line, with each list of plain values kept on its line; ends with a newline.
std::string ToPrettyText(const Json& value);

// Follows strings and brackets letter by letter, to find where a value ends without parsing it.
class JsonScanner {
 public:
  void Take(char letter) {
    if (escaped_) {
      escaped_ = false;
    } else if (letter == '"') {
      in_string_ = !in_string_;
    } else if (in_string_) {
      escaped_ = letter == '\\';
    } else if (letter == '[' || letter == '{') {
      ++depth_;
    } else if (letter == ']' || letter == '}') {
      --depth_;
    }
  }
  // Takes letters up to a string, a line's end or the value's end, and says how many. It does
  // not branch on brackets, of which a road has hundreds.
  std::size_t TakePlain(std::string_view text) {
    static constexpr auto kSteps = [] {
      std::array<long, 256> steps{};
      steps['['] = steps['{'] = 1;
      steps[']'] = steps['}'] = -1;
      steps['"'] = steps['\n'] = steps['\r'] = LONG_MIN / 2;
      return steps;
    }();
    if (in_string_ || depth_ <= 0) return 0;
    long depth = depth_;
    std::size_t count = 0;
    for (; count < text.size(); ++count) {
      const long next = depth + kSteps[static_cast<unsigned char>(text[count])];
      if (next <= 0) break;
      depth = next;
    }
    depth_ = depth;
    return count;
  }
  [[nodiscard]] bool in_string() const { return in_string_; }
  [[nodiscard]] long depth() const { return depth_; }

 private:
  long depth_ = 0;
  bool in_string_ = false;
  bool escaped_ = false;
};

}  // namespace skidpad
