#include "skidpad/road/csv_roads.h"

#include <algorithm>

#include "skidpad/base/encoding.h"
#include "skidpad/base/files.h"
#include "skidpad/base/table.h"
#include "skidpad/base/text.h"
#include "skidpad/road/road.h"

namespace skidpad {
namespace {

using Cells = std::vector<std::string>;

constexpr std::size_t kMaxLineBytes = 1U << 16U;
constexpr std::size_t kSampleLines = 100;

struct Columns {
  std::size_t x = 0;
  std::size_t y = 1;
  std::optional<std::size_t> id;
  std::size_t count = 2;
};

// "X (m)", "x_m" and "x [m]" are all "x". Another unit is not, so it cannot be misread as metres.
std::string ColumnName(std::string_view cell) {
  std::string name = NormalName(cell);
  std::erase_if(name, [](char letter) {
    return std::string_view("#_()[]").find(letter) != std::string_view::npos;
  });
  return name == "xm" || name == "ym" ? name.substr(0, 1) : name;
}

std::optional<Columns> AsHeader(const Cells& cells) {
  const auto find =
      [&](std::initializer_list<std::string_view> names) -> std::optional<std::size_t> {
    for (const std::string_view name : names) {
      const auto found = std::ranges::find(cells, name, ColumnName);
      if (found != cells.end()) return static_cast<std::size_t>(found - cells.begin());
    }
    return std::nullopt;
  };
  const auto x = find({"x"});
  const auto y = find({"y"});
  if (!x || !y) return std::nullopt;
  return Columns{*x, *y, find({"roadid", "road", "testid", "id"}), cells.size()};
}

// Not "#N/A" or "#REF!", which stand where a number should be.
bool IsComment(std::string_view line) {
  return Trim(line) == "#" || line.starts_with("# ") || line.starts_with("##") ||
         line.starts_with("```");
}

class CsvReader {
 public:
  CsvReader(const std::filesystem::path& path, char separator, const RoadVisitor& visit)
      : path_(path), separator_(separator), visit_(visit) {}

  void Take(std::string_view text, std::size_t line) {
    line_ = line;
    if (text.size() > kMaxLineBytes) throw InputError("{}: too long for a row of x and y", Where());
    const Cells cells = SplitCells(RepairUtf8(text), separator_);
    if (cells.empty()) return;
    if (const auto header = AsHeader(cells)) {
      // What came before the first header was a title, even if it held numbers.
      if (!has_header_ && road_.points.size() < 2) road_ = {};
      columns_ = *header;
      has_header_ = true;
    } else if (IsComment(text)) {
      return;
    } else if (has_header_ || started() || std::ranges::any_of(cells, TableNumbers::LooksNumeric)) {
      TakePoint(cells, text);
    } else {
      unknown_header_ = cells.size() == 2 ? fmt::format("{}: '{}'", Where(), Excerpt(text)) : "";
    }
  }

  void Finish() {
    if (!started()) {
      throw InputError("{}: found no roads. Expected JSON, JSON Lines, or a table of x and y",
                       path_.string());
    }
    if (!has_header_ && !unknown_header_.empty()) {
      throw InputError("{} does not name the columns x and y (in metres)", unknown_header_);
    }
    if (roads_done_ == 0 && !road_.problem.empty()) throw InputError("{}", road_.problem);
    Emit();
  }

 private:
  [[nodiscard]] bool started() const { return !road_.id.empty(); }
  [[nodiscard]] std::string Where() const {
    return fmt::format("{}, line {}", path_.string(), line_);
  }

  void Emit() {
    ++roads_done_;
    visit_(std::exchange(road_, {}));
  }

  void TakePoint(const Cells& cells, std::string_view text) {
    // A spreadsheet may name a road on its first row only.
    if (columns_.id && *columns_.id < cells.size() && !cells[*columns_.id].empty()) {
      if (started() && road_.id != cells[*columns_.id]) Emit();
      road_.id = cells[*columns_.id];
    }
    if (!started()) road_.id = path_.stem().string();
    if (!road_.problem.empty()) return;
    try {
      if (cells.size() > columns_.count || cells.size() <= std::max(columns_.x, columns_.y)) {
        throw InputError(
            "{}: '{}' has {} values where {} are expected. Name the columns x and y in a header, "
            "and use semicolons between numbers with decimal commas",
            Where(), Excerpt(text), cells.size(), columns_.count);
      }
      if (road_.points.size() == kMaxRoadPoints) {
        throw InputError("{}: a road may have up to {} points", Where(), kMaxRoadPoints);
      }
      const auto where = [this] { return Where(); };
      road_.points.push_back(
          {numbers_.Parse(cells[columns_.x], where), numbers_.Parse(cells[columns_.y], where)});
    } catch (const InputError& error) {
      road_.problem = error.what();
      road_.points.clear();
    }
  }

  const std::filesystem::path& path_;
  char separator_;
  const RoadVisitor& visit_;
  Columns columns_;
  bool has_header_ = false;
  std::string unknown_header_;  // The line above the numbers, if it names two other columns.
  TableNumbers numbers_;
  RoadRecord road_;
  std::size_t roads_done_ = 0;
  std::size_t line_ = 0;
};

}  // namespace

void ReadCsvRoads(std::istream& stream, const std::filesystem::path& path, std::size_t first_line,
                  const RoadVisitor& visit) {
  std::vector<std::string> sample;
  std::string text;
  while (sample.size() < kSampleLines && ReadLine(stream, text, kMaxLineBytes))
    sample.push_back(text);
  CsvReader reader(path, GuessSeparator(sample), visit);
  std::size_t line = first_line;
  for (const std::string& early : sample) reader.Take(early, line++);
  while (ReadLine(stream, text, kMaxLineBytes)) reader.Take(text, line++);
  reader.Finish();
}

}  // namespace skidpad
