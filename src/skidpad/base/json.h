#pragma once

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
  [[nodiscard]] bool in_string() const { return in_string_; }
  [[nodiscard]] long depth() const { return depth_; }

 private:
  long depth_ = 0;
  bool in_string_ = false;
  bool escaped_ = false;
};

}  // namespace skidpad
