#include "skidpad/base/escape.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "skidpad/base/encoding.h"

namespace skidpad {

std::string Printable(std::string_view text, std::string_view kept) {
  const std::string valid = RepairUtf8(text);
  std::string printable;
  printable.reserve(valid.size());
  for (std::string_view rest = valid; !rest.empty();) {
    std::size_t length = 1;
    while (length < rest.size() && ContinuesCharacter(rest[length])) ++length;
    const std::string_view letter = rest.substr(0, length);
    // XML has no place for the last two.
    const bool is_control = letter < " " || (letter >= "\x7f" && letter < "\u00a0") ||
                            letter == "\ufffe" || letter == "\uffff";
    printable += is_control && kept.find(letter) == std::string_view::npos ? " " : letter;
    rest.remove_prefix(length);
  }
  return printable;
}

std::string EscapeMarkup(std::string_view text) {
  std::string escaped;
  for (const char letter : Printable(text)) {
    if (std::string_view("<>&\"'").find(letter) == std::string_view::npos) {
      escaped.push_back(letter);
    } else {
      escaped += fmt::format("&#{};", static_cast<int>(letter));
    }
  }
  return escaped;
}

std::string EscapeMarkdown(std::string_view text) {
  std::string escaped;
  for (const char letter : Printable(text)) {
    if (std::string_view("\\`*_[]<>|&~$").find(letter) != std::string_view::npos) escaped += '\\';
    escaped += letter;
  }
  return escaped;
}

std::string ShellQuote(std::string_view text) {
  const auto is_plain = [](char letter) {
    return std::isalnum(static_cast<unsigned char>(letter)) != 0 ||
           std::string_view("_-./:+,").find(letter) != std::string_view::npos;
  };
  if (!text.empty() && std::ranges::all_of(text, is_plain)) return std::string(text);
  std::string quoted = "'";
  for (const char letter : text) quoted += letter == '\'' ? "'\\''" : std::string(1, letter);
  return quoted + "'";
}

}  // namespace skidpad
