#include "skidpad/base/json.h"

#include <nlohmann/json.hpp>

#include "skidpad/base/encoding.h"
#include "skidpad/base/error.h"

namespace skidpad {
namespace {

// Copying and printing recurse, so depth is limited before parsing.
constexpr int kMaxDepth = 100;

// The length of the non-finite number that Python wrote at the start of `text`, or 0.
std::size_t NonFiniteLength(std::string_view text) {
  for (const std::string_view word : {"NaN", "Infinity", "-Infinity"}) {
    if (text.starts_with(word)) return word.size();
  }
  return 0;
}

std::string ToStrictJson(std::string_view text, std::string_view where) {
  std::string strict;
  strict.reserve(text.size());
  JsonScanner scanner;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (const std::size_t length = scanner.in_string() ? 0 : NonFiniteLength(text.substr(i))) {
      strict += "null";
      i += length - 1;
      continue;
    }
    strict.push_back(text[i]);
    scanner.Take(text[i]);
    if (scanner.depth() > kMaxDepth) {
      throw InputError("{}: nested over {} levels deep", where, kMaxDepth);
    }
  }
  return strict;
}

void AppendPretty(const Json& value, std::size_t indent, std::string& text) {
  if (!value.is_object() || value.empty()) {
    text += ToText(value);
    return;
  }
  const char* separator = "{\n";
  for (const auto& [key, member] : value.items()) {
    text += fmt::format("{}{:{}}{}: ", separator, "", indent + 2, ToText(key));
    AppendPretty(member, indent + 2, text);
    separator = ",\n";
  }
  text += fmt::format("\n{:{}}}}", "", indent);
}

}  // namespace

Json ParseJson(std::string_view text, std::string_view where) {
  try {
    return Json::parse(ToStrictJson(text, where));
  } catch (const Json::exception& error) {
    RequireUtf8(text, where);
    std::string_view reason = error.what();
    reason.remove_prefix(reason.find("] ") + 2);  // The library's own error code.
    throw InputError("{}: not valid JSON: {}", where, RepairUtf8(reason.substr(0, 200)));
  }
}

std::string ToText(const Json& value) {
  return value.dump(-1, ' ', false, Json::error_handler_t::replace);
}

std::string PlainText(const Json& value) {
  return value.is_string() ? value.get<std::string>() : ToText(value);
}

std::string ToPrettyText(const Json& value) {
  std::string text;
  AppendPretty(value, 0, text);
  return text + '\n';
}

}  // namespace skidpad
