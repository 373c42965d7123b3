#include "skidpad/base/table.h"

#include <algorithm>

#include "skidpad/base/error.h"
#include "skidpad/base/text.h"

namespace skidpad {
namespace {

std::optional<double> ParseWithEitherMark(std::string_view cell) {
  std::string plain(cell);
  std::ranges::replace(plain, ',', '.');
  return ParseNumber(plain);
}

}  // namespace

char GuessSeparator(const std::vector<std::string>& lines) {
  char best = ',';
  std::ptrdiff_t best_count = 0;
  // On a tie the earlier wins: "1,5;2,5" is two numbers with decimal commas.
  for (const char separator : {';', '\t', '|', ' ', ','}) {
    const auto count = std::ranges::count_if(lines, [&](const std::string& line) {
      return std::ranges::count_if(SplitCells(line, separator), TableNumbers::LooksNumeric) >= 2;
    });
    if (count > best_count) {
      best = separator;
      best_count = count;
    }
  }
  return best;
}

std::vector<std::string> SplitCells(std::string_view line, char separator) {
  std::vector<std::string> cells(1);
  bool quoted = false;
  for (std::size_t i = 0; i < line.size(); ++i) {
    const char letter = line[i];
    if (letter == '"' && quoted && line.substr(i + 1).starts_with('"')) {
      cells.back().push_back(line[i++]);
    } else if (letter == '"' && (quoted || Trim(cells.back()).empty())) {
      quoted = !quoted;
    } else if (letter != separator || quoted) {
      cells.back().push_back(letter);
    } else if (separator != ' ' || !cells.back().empty()) {
      cells.emplace_back();
    }
  }
  for (std::string& cell : cells) cell = std::string(Trim(cell));
  while (!cells.empty() && cells.back().empty()) cells.pop_back();
  return cells;
}

bool TableNumbers::LooksNumeric(std::string_view cell) {
  return !cell.ends_with(',') && ParseWithEitherMark(cell).has_value();
}

double TableNumbers::Parse(std::string_view cell, const std::function<std::string()>& where) {
  const std::optional<double> number = ParseWithEitherMark(cell);
  if (!number) {
    throw InputError("{}: '{}' is not a plain number", where(), Excerpt(cell));
  }
  if (const std::size_t mark = cell.find_first_of(".,"); mark != std::string_view::npos) {
    if (decimal_mark_ != 0 && decimal_mark_ != cell[mark]) {
      throw InputError(
          "{}: '{}' is ambiguous, because earlier numbers use '{}' as the decimal mark. Use one "
          "mark, and no thousands separator",
          where(), Excerpt(cell), decimal_mark_);
    }
    decimal_mark_ = cell[mark];
  }
  return *number;
}

}  // namespace skidpad
