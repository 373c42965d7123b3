#include "skidpad/base/text.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <boost/beast/core/detail/base64.hpp>
#include <cctype>
#include <charconv>
#include <cmath>
#include <numeric>
#include <vector>

namespace skidpad {
namespace {

bool IsDigit(char letter) { return letter >= '0' && letter <= '9'; }
unsigned Byte(char letter) { return static_cast<unsigned char>(letter); }
bool ContinuesCharacter(char letter) { return (Byte(letter) & 0xc0U) == 0x80; }

std::size_t EditDistance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j < row.size(); ++j) {
      const std::size_t replaced = diagonal + (letter == b[j - 1] ? 0 : 1);
      diagonal = row[j];
      row[j] = std::min({replaced, row[j] + 1, row[j - 1] + 1});
    }
  }
  return row.back();
}

void AppendUtf8(unsigned code, std::string& text) {
  const unsigned tail = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
  const unsigned lead = tail == 0 ? 0 : 0xff80U >> tail;
  text.push_back(static_cast<char>(lead | (code >> (6 * tail))));
  for (unsigned i = tail; i-- > 0;) {
    text.push_back(static_cast<char>(0x80U | ((code >> (6 * i)) & 0x3fU)));
  }
}

std::string_view TakeNumber(std::string_view& text) {
  const auto length =
      static_cast<std::size_t>(std::ranges::find_if_not(text, IsDigit) - text.begin());
  std::string_view digits = text.substr(0, length);
  text.remove_prefix(length);
  while (digits.starts_with('0')) digits.remove_prefix(1);
  return digits;
}

}  // namespace

std::string_view Trim(std::string_view text) {
  for (std::size_t before = 0; before != text.size();) {
    before = text.size();
    for (const std::string_view blank : {" ", "\t", "\r", "\n", "\xc2\xa0"}) {
      while (text.starts_with(blank)) text.remove_prefix(blank.size());
      while (text.ends_with(blank)) text.remove_suffix(blank.size());
    }
  }
  return text;
}

std::string Lowercase(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) {
    if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
  }
  return lower;
}

std::string NormalName(std::string_view name) {
  std::string normal = Lowercase(Trim(name));
  std::ranges::replace_if(normal, [](char letter) { return letter == '-' || letter == ' '; }, '_');
  return normal;
}

std::string Excerpt(std::string_view text) {
  std::size_t length = std::min<std::size_t>(text.size(), 60);
  while (length > 0 && length < text.size() && ContinuesCharacter(text[length])) --length;
  std::string excerpt = RepairUtf8(text.substr(0, length));
  std::ranges::replace_if(excerpt, [](char letter) { return Byte(letter) < ' '; }, ' ');
  return length < text.size() ? excerpt + "..." : excerpt;
}

std::optional<double> ParseNumber(std::string_view text) {
  std::string plain(Trim(text));
  constexpr std::string_view kTypographicMinus = "\xe2\x88\x92";
  if (plain.starts_with(kTypographicMinus)) plain.replace(0, kTypographicMinus.size(), "-");
  if (plain.starts_with('+') && !plain.starts_with("+-")) plain.erase(0, 1);
  double value = 0;
  const char* end = plain.data() + plain.size();
  const auto [stop, error] = std::from_chars(plain.data(), end, value);
  if (error != std::errc() || stop != end || !std::isfinite(value)) return std::nullopt;
  return value;
}

std::string SuggestName(std::string_view name, std::span<const std::string_view> known) {
  const std::string wanted = NormalName(name.substr(0, 100));
  const auto distance = [&](std::string_view candidate) {
    const std::string normal = NormalName(candidate);
    const bool related = wanted.size() >= 3 && normal.size() >= 3 &&
                         (normal.find(wanted) != std::string::npos || wanted.starts_with(normal));
    return std::min<std::size_t>(EditDistance(wanted, normal), related ? 2 : 100);
  };
  const auto nearest = std::ranges::min_element(known, {}, distance);
  if (nearest != known.end() && distance(*nearest) <= std::max<std::size_t>(2, wanted.size() / 3)) {
    return fmt::format("Did you mean '{}'?", *nearest);
  }
  return fmt::format("Choose from: {}.", fmt::join(known, ", "));
}

bool NaturalLess(std::string_view a, std::string_view b) {
  const bool tie_break = a < b;
  while (!a.empty() && !b.empty()) {
    if (IsDigit(a[0]) && IsDigit(b[0])) {
      const std::string_view first = TakeNumber(a);
      const std::string_view second = TakeNumber(b);
      if (first != second) return std::pair(first.size(), first) < std::pair(second.size(), second);
    } else if (a[0] != b[0]) {
      return a[0] < b[0];
    } else {
      a.remove_prefix(1);
      b.remove_prefix(1);
    }
  }
  return a.empty() && b.empty() ? tie_break : a.empty();
}

std::string Utf16ToUtf8(std::string_view bytes, bool big_endian) {
  const auto unit = [&](std::size_t i) {
    return (Byte(bytes[big_endian ? i : i + 1]) << 8U) | Byte(bytes[big_endian ? i + 1 : i]);
  };
  std::string text;
  for (std::size_t i = 0; i + 1 < bytes.size(); i += 2) {
    unsigned code = unit(i);
    if ((code & 0xfc00U) == 0xd800 && i + 3 < bytes.size() && (unit(i + 2) & 0xfc00U) == 0xdc00) {
      i += 2;
      code = 0x10000 + ((code & 0x3ffU) << 10U) + (unit(i) & 0x3ffU);
    }
    AppendUtf8((code >= 0xd800 && code < 0xe000) ? 0xfffd : code, text);
  }
  return text;
}

std::string RepairUtf8(std::string_view bytes) {
  std::string text;
  text.reserve(bytes.size());
  while (!bytes.empty()) {
    const unsigned lead = Byte(bytes[0]);
    const std::size_t length = lead < 0xc2 || lead > 0xf4 ? 1
                               : lead < 0xe0              ? 2
                               : lead < 0xf0              ? 3
                                                          : 4;
    if (length > 1 && length <= bytes.size() &&
        std::ranges::all_of(bytes.substr(1, length - 1), ContinuesCharacter)) {
      text.append(bytes.substr(0, length));
      bytes.remove_prefix(length);
    } else {
      AppendUtf8(lead, text);
      bytes.remove_prefix(1);
    }
  }
  return text;
}

std::string Base64(std::string_view bytes) {
  namespace base64 = boost::beast::detail::base64;
  std::string text(base64::encoded_size(bytes.size()), '\0');
  base64::encode(text.data(), bytes.data(), bytes.size());
  return text;
}

std::string EscapeMarkup(std::string_view text) {
  std::string escaped;
  for (const char letter : text) {
    if (std::string_view("<>&\"'").find(letter) == std::string_view::npos) {
      escaped.push_back(letter);
    } else {
      escaped += fmt::format("&#{};", Byte(letter));
    }
  }
  return escaped;
}

std::string EscapeMarkdown(std::string_view text) {
  std::string escaped;
  for (const char letter : text) {
    if (std::string_view("\\`*_[]<>|&~$").find(letter) != std::string_view::npos) escaped += '\\';
    escaped += Byte(letter) < ' ' ? ' ' : letter;
  }
  return escaped;
}

std::string Counted(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string ShellQuote(std::string_view text) {
  const auto is_plain = [](char letter) {
    return std::isalnum(static_cast<int>(Byte(letter))) != 0 ||
           std::string_view("_-./:+,").find(letter) != std::string_view::npos;
  };
  if (!text.empty() && std::ranges::all_of(text, is_plain)) return std::string(text);
  std::string quoted = "'";
  for (const char letter : text) quoted += letter == '\'' ? "'\\''" : std::string(1, letter);
  return quoted + "'";
}

}  // namespace skidpad
