#pragma once

// The one reader of CSV and its kin, as people and spreadsheets save them.

#include <deque>
#include <filesystem>
#include <istream>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace skidpad {

using Cells = std::vector<std::string>;

// Cells of one line, unquoted and trimmed, without the empty ones at its end.
Cells SplitCells(std::string_view line, char separator);

// With a decimal point or a decimal comma.
std::optional<double> NumberInCell(std::string_view cell);

// Steps through the lines of a table whose separator is a tab, semicolon, bar, comma or space.
// Errors are InputErrors that name the file and the line.
class TableReader {
 public:
  explicit TableReader(const std::filesystem::path& path);
  // `first_line` is the number of the stream's next line. The stream must outlive the reader.
  TableReader(std::istream& stream, const std::filesystem::path& path, std::size_t first_line);

  // Blank lines and comments count too.
  bool NextLine();
  // Passes over those.
  bool NextRow();

  [[nodiscard]] const std::string& text() const { return text_; }
  [[nodiscard]] std::size_t line() const { return line_; }
  [[nodiscard]] char separator() const { return separator_; }
  [[nodiscard]] std::string Where() const;
  [[nodiscard]] bool IsComment() const;

  // Undecoded. Where a row has more than `width`, a comma and a space may separate its cells.
  [[nodiscard]] const Cells& cells();
  void ExpectWidth(std::size_t width) { width_ = width; }
  // Empty beyond the row's end.
  [[nodiscard]] std::string Text(std::size_t column);
  // Refuses a mark that could be decimal or could group thousands.
  double Number(std::size_t column);

  // Up to `count` of the rows that follow this one.
  [[nodiscard]] std::vector<Cells> Upcoming(std::size_t count) const;

 private:
  void Start();
  void ReadAhead();
  void Survey(std::size_t column, std::string_view cell);

  std::unique_ptr<std::istream> owned_;
  std::istream& stream_;
  std::string path_;
  std::deque<std::string> ahead_;
  std::string text_;
  std::optional<Cells> cells_;
  std::size_t line_ = 0;
  std::size_t width_ = 0;
  char separator_ = ',';
  char decimal_mark_ = 0;
  bool mark_is_decimal_ = false;  // Some number could not be read in any other way.
  std::set<std::size_t> whole_columns_, hundreds_columns_;
};

}  // namespace skidpad
