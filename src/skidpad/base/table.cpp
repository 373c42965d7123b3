#include "skidpad/base/table.h"

#include <algorithm>
#include <span>

#include "skidpad/base/encoding.h"
#include "skidpad/base/error.h"
#include "skidpad/base/files.h"
#include "skidpad/base/text.h"

namespace skidpad {
namespace {

constexpr std::size_t kLinesAhead = 200;

// Not a row whose first cell is "#N/A", "#REF!" or an id such as "#1".
bool IsCommentLine(std::string_view line) {
  line = Trim(line);
  if (line.starts_with("```") || line.starts_with("# ") || line.starts_with("##")) return true;
  return line.starts_with('#') && line.find_first_of("\t;|,") == std::string_view::npos;
}

std::ptrdiff_t CountNumbers(std::string_view line, char separator) {
  return std::ranges::count_if(SplitCells(line, separator), [](const std::string& cell) {
    return NumberInCell(cell).has_value();
  });
}

// By the later lines, because the first may be a title.
char GuessSeparator(const std::deque<std::string>& lines) {
  std::vector<std::string_view> rows;
  for (const std::string& line : lines) {
    if (line.find_first_not_of(" \t;|,\"") != std::string::npos && !IsCommentLine(line))
      rows.push_back(line);
  }
  const std::span later = std::span(rows).subspan(rows.size() / 3);
  const auto mostly = [&](const auto& holds) {
    return 2 * std::ranges::count_if(later, holds) >= std::ssize(later);
  };
  const auto splits = [&](char separator) {
    return mostly([&](std::string_view row) { return SplitCells(row, separator).size() >= 2; });
  };
  // A comma comes last: "1,5;2,5" and "1,5 2,5" are two numbers with decimal commas.
  for (const char separator : {'\t', ';', '|'}) {
    if (splits(separator)) return separator;
  }
  const bool spaced = mostly([](std::string_view row) {
    return CountNumbers(row, ' ') >= std::max<std::ptrdiff_t>(2, CountNumbers(row, ','));
  });
  return !spaced && splits(',') ? ',' : ' ';
}

// As in 1.200 or 12,500.
bool MayGroupThousands(std::string_view cell) {
  if (cell.starts_with('-')) cell.remove_prefix(1);
  const std::size_t mark = cell.find_first_of(".,");
  return mark >= 1 && mark <= 3 && cell.size() == mark + 4 && cell[0] != '0' &&
         cell.find_first_not_of("0123456789.,") == std::string_view::npos;
}

}  // namespace

Cells SplitCells(std::string_view line, char separator) {
  Cells cells(1);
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

std::optional<double> NumberInCell(std::string_view cell) {
  if (cell.ends_with(',')) return std::nullopt;
  std::string plain(cell);
  std::ranges::replace(plain, ',', '.');
  return ParseNumber(plain);
}

TableReader::TableReader(const std::filesystem::path& path)
    : owned_(OpenText(path)), stream_(*owned_), path_(path.string()) {
  Start();
}

TableReader::TableReader(std::istream& stream, const std::filesystem::path& path,
                         std::size_t first_line)
    : stream_(stream), path_(path.string()), line_(first_line - 1) {
  Start();
}

void TableReader::Start() {
  ReadAhead();
  separator_ = GuessSeparator(ahead_);
  for (const Cells& row : Upcoming(kLinesAhead)) {
    for (std::size_t column = 0; column < row.size(); ++column) Survey(column, row[column]);
  }
}

void TableReader::ReadAhead() {
  for (std::string line; ahead_.size() < kLinesAhead && ReadLine(stream_, line, kMegabyte);)
    ahead_.push_back(line);
}

void TableReader::Survey(std::size_t column, std::string_view cell) {
  const std::optional<double> number = NumberInCell(cell);
  if (!number) return;
  if (cell.find_first_of(".,") != std::string_view::npos) {
    mark_is_decimal_ = mark_is_decimal_ || !MayGroupThousands(cell);
    return;
  }
  whole_columns_.insert(column);
  if (std::abs(*number) >= 100) hundreds_columns_.insert(column);
}

bool TableReader::NextLine() {
  if (ahead_.empty()) return false;
  text_ = std::move(ahead_.front());
  ahead_.pop_front();
  ReadAhead();
  cells_.reset();
  ++line_;
  if (text_.size() > kMegabyte) throw InputError("{}: a line must be under 1 MB", Where());
  return true;
}

bool TableReader::NextRow() {
  while (NextLine()) {
    if (!IsComment() && !cells().empty()) return true;
  }
  return false;
}

std::string TableReader::Where() const { return fmt::format("{}, line {}", path_, line_); }

bool TableReader::IsComment() const { return IsCommentLine(text_); }

const Cells& TableReader::cells() {
  if (cells_) return *cells_;
  Cells split = SplitCells(text_, separator_);
  if (separator_ == ',' && split.size() > width_) {
    std::string tabbed = text_;
    for (std::size_t at = 0; (at = tabbed.find(", ", at)) != std::string::npos;) tabbed[at] = '\t';
    if (Cells spaced = SplitCells(tabbed, '\t'); spaced.size() == width_) split = std::move(spaced);
  }
  return cells_.emplace(std::move(split));
}

std::string TableReader::Text(std::size_t column) {
  return column < cells().size() ? RequireUtf8(cells()[column], Where()) : "";
}

double TableReader::Number(std::size_t column) {
  const std::string_view cell = column < cells().size() ? std::string_view(cells()[column]) : "";
  const std::optional<double> number = NumberInCell(cell);
  if (!number) throw InputError("{}: '{}' is not a plain number", Where(), Excerpt(Text(column)));
  Survey(column, cell);
  const std::size_t at = cell.find_first_of(".,");
  if (at == std::string_view::npos) return *number;
  if (decimal_mark_ != 0 && decimal_mark_ != cell[at]) {
    throw InputError(
        "{}: '{}' is ambiguous, because earlier numbers use '{}' as the decimal mark. Use one "
        "mark, and no thousands separator",
        Where(), Excerpt(cell), decimal_mark_);
  }
  decimal_mark_ = cell[at];
  // No locale that separates cells by commas groups thousands by points.
  const bool settled = mark_is_decimal_ || (separator_ == ',' && decimal_mark_ == '.');
  if (!settled && (cell.ends_with('0') ? whole_columns_ : hundreds_columns_).contains(column)) {
    throw InputError(
        "{}: '{}' is ambiguous among whole numbers, because '{}' may group thousands. Save the "
        "file without a thousands separator, or with another number of decimals",
        Where(), Excerpt(cell), decimal_mark_);
  }
  return *number;
}

std::vector<Cells> TableReader::Upcoming(std::size_t count) const {
  std::vector<Cells> rows;
  for (auto line = ahead_.begin(); line != ahead_.end() && rows.size() < count; ++line) {
    Cells row = SplitCells(*line, separator_);
    if (!row.empty() && !IsCommentLine(*line)) rows.push_back(std::move(row));
  }
  return rows;
}

}  // namespace skidpad
