#include "skidpad/base/text.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <numeric>
#include <vector>
#include "skidpad/base/encoding.h"
#include "skidpad/base/escape.h"

namespace skidpad {
namespace {

bool IsDigit(char letter) { return letter >= '0' && letter <= '9'; }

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
  const std::string excerpt = Printable(text.substr(0, length));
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

std::string Counted(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

}  // namespace skidpad
