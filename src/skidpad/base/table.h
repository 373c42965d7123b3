#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace skidpad {

// The separator that most of `lines` use: semicolon, tab, bar, comma or space.
char GuessSeparator(const std::vector<std::string>& lines);

// Cells of one line, unquoted and trimmed, without the empty ones at its end.
std::vector<std::string> SplitCells(std::string_view line, char separator);

// Reads the numbers of one table, with a decimal point or a decimal comma.
class TableNumbers {
 public:
  static bool LooksNumeric(std::string_view cell);

  // Throws an InputError that starts with `where` if the cell is no number, or if the table uses
  // both marks: then one of them may group thousands.
  double Parse(std::string_view cell, const std::function<std::string()>& where);

 private:
  char decimal_mark_ = 0;
};

}  // namespace skidpad
