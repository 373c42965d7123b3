#include "skidpad/road/csv_roads.h"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>

#include "skidpad/base/table.h"
#include "skidpad/base/text.h"
#include "skidpad/road/road.h"
#include "skidpad/road/road_labels.h"

namespace skidpad {
namespace {

// The likeliest first.
constexpr auto kIdNames = std::to_array<std::string_view>(
    {"roadid", "road", "roadname", "testid", "test", "trackid", "track", "pathid", "path",
     "routeid", "route", "trajectoryid", "scenario", "case", "id", "name"});

// The columns of one road. Several may stand side by side.
struct Strip {
  std::size_t x = 0;
  std::size_t y = 1;
  std::optional<std::size_t> id;
  std::vector<std::pair<RoadLabel, std::size_t>> labels;
};

struct Header {
  std::vector<Strip> strips = std::vector<Strip>(1);
  std::size_t width = 2;
  std::vector<std::string> notes;
};

// Without the number that tells repeated columns apart, as in x2 or x.1.
std::string ColumnName(std::string_view cell) {
  return PlainName(cell.substr(0, cell.find_last_not_of("0123456789.") + 1));
}

// Such a column names the points, and not the roads.
bool DiffersInEveryRow(const std::vector<Cells>& rows, std::size_t column) {
  std::set<std::string> values;
  for (const Cells& row : rows) {
    if (column < row.size() && !row[column].empty()) values.insert(row[column]);
  }
  return rows.size() > 1 && values.size() == rows.size();
}

std::optional<Header> AsHeader(TableReader& table) {
  const Cells& cells = table.cells();
  if (std::ranges::count_if(cells, [](const std::string& cell) { return !NumberInCell(cell); }) < 2)
    return std::nullopt;
  std::set<std::size_t> used;
  const auto named = [&](std::string_view name) {
    std::vector<std::size_t> columns;
    for (std::size_t i = 0; i < cells.size(); ++i) {
      if (ColumnName(cells[i]) == name) columns.push_back(i);
    }
    return columns;
  };
  const std::vector<std::size_t> xs = named("x");
  const std::vector<std::size_t> ys = named("y");
  Header header{std::vector<Strip>(std::min(xs.size(), ys.size())), cells.size()};
  if (header.strips.empty()) return std::nullopt;
  // A column that stands once serves every road.
  const auto own = [&](const std::vector<std::size_t>& columns, std::size_t strip) {
    return *used.insert(columns[columns.size() == header.strips.size() ? strip : 0]).first;
  };
  const std::vector<Cells> rows = table.Upcoming(3);
  for (std::size_t i = 0; i < header.strips.size(); ++i) {
    Strip& strip = header.strips[i] = {xs[i], ys[i]};
    used.insert({xs[i], ys[i]});
    for (const std::string_view name : kIdNames) {
      const std::vector<std::size_t> columns = named(name);
      if (!strip.id && !columns.empty() && !DiffersInEveryRow(rows, own(columns, i)))
        strip.id = own(columns, i);
    }
    for (const std::string& cell : cells) {
      if (const auto label = RoadLabelNamed(ColumnName(cell)))
        strip.labels.emplace_back(*label, own(named(ColumnName(cell)), i));
    }
  }
  for (std::size_t i = 0; i < cells.size(); ++i) {
    if (!used.contains(i) && !cells[i].empty())
      header.notes.push_back(fmt::format("The column '{}' is not used.", Excerpt(cells[i])));
  }
  return header;
}

// A row of other units is no such row, so it cannot be misread as metres.
bool IsRowOfUnits(const Cells& cells) {
  constexpr auto kUnits =
      std::to_array<std::string_view>({"", "m", "s", "meter", "meters", "metre", "metres"});
  return std::ranges::all_of(cells, [&](const std::string& cell) {
    return std::ranges::count(kUnits, PlainName(cell)) > 0;
  });
}

// Whether `later` goes on from `earlier` with no jump and no corner.
bool Continues(std::span<const Vec2> earlier, std::span<const Vec2> later) {
  if (earlier.size() < 3 || later.size() < 3) return true;
  const Vec2 gap = later[0] - earlier.back();
  return std::ranges::all_of(
      std::array{earlier.back() - earlier[earlier.size() - 2], later[1] - later[0]},
      [&](Vec2 step) {
        return Norm(gap) <= 2 * Norm(step) &&
               Dot(gap, step) > std::cos(Radians(25)) * Norm(gap) * Norm(step);
      });
}

class CsvReader {
 public:
  CsvReader(TableReader& table, const std::filesystem::path& path, const RoadVisitor& visit)
      : table_(table), path_(path), visit_(visit) {}

  void Read() {
    table_.ExpectWidth(header_.width);
    while (table_.NextLine()) TakeLine();
    if (!started_) {
      throw InputError("{}: found no roads. Expected JSON, JSON Lines, or a table of x and y",
                       path_.string());
    }
    if (!has_header_ && !unknown_header_.empty())
      throw InputError("{} does not name the columns x and y (in metres)", unknown_header_);
    EndRoads();
    if (!held_) return;
    if (count_ == 1 && !held_->problem.empty()) throw InputError("{}", held_->problem);
    Release(/*alone=*/count_ == 1);
  }

 private:
  struct Growing {
    RoadRecord road;
    RoadRecord block;  // Since the last blank line, which may or may not end a road.
  };

  static bool IsEmpty(const RoadRecord& road) {
    return road.points.empty() && road.problem.empty();
  }

  void TakeLine() {
    if (std::optional<Header> header = AsHeader(table_)) {
      // What came before the first header was a title, even if it held numbers.
      if (!has_header_ && growing_[0].road.points.size() + growing_[0].block.points.size() < 2) {
        growing_[0] = {};
        started_ = false;
      }
      // A header may be repeated on each page of one named road.
      if (!header->strips[0].id || header->strips.size() != growing_.size()) EndRoads();
      header_ = std::move(*header);
      growing_.resize(header_.strips.size());
      table_.ExpectWidth(header_.width);
      has_header_ = true;
    } else if (table_.IsComment() || table_.cells().empty()) {
      for (std::size_t i = 0; i < growing_.size(); ++i) {
        if (!header_.strips[i].id) EndBlock(growing_[i]);
      }
    } else if (has_header_ && !started_ && IsRowOfUnits(table_.cells())) {
      return;
    } else if (has_header_ || started_ ||
               std::ranges::any_of(table_.cells(), [](const std::string& cell) {
                 return NumberInCell(cell).has_value();
               })) {
      started_ = true;
      for (std::size_t i = 0; i < growing_.size(); ++i) TakePoint(header_.strips[i], growing_[i]);
    } else {
      unknown_header_ = table_.cells().size() == 2
                            ? fmt::format("{}: '{}'", table_.Where(), Excerpt(table_.text()))
                            : "";
    }
  }

  void TakePoint(const Strip& strip, Growing& growing) {
    const Cells& cells = table_.cells();
    const auto has = [&](std::size_t column) {
      return column < cells.size() && !cells[column].empty();
    };
    // A road that stands beside a longer one.
    if (growing_.size() > 1 && !has(strip.x) && !has(strip.y)) return;
    RoadRecord& road = growing.block;
    // A spreadsheet may name a road on its first row only.
    if (strip.id && has(*strip.id) && road.id != cells[*strip.id]) {
      Emit(road);
      road.id = table_.Text(*strip.id);
    }
    if (!road.problem.empty()) return;
    try {
      if (cells.size() > header_.width || cells.size() <= std::max(strip.x, strip.y)) {
        throw InputError(
            "{}: '{}' has {} values where {} are expected. Name the columns x and y in a header, "
            "and use semicolons between numbers with decimal commas",
            table_.Where(), Excerpt(table_.text()), cells.size(), header_.width);
      }
      if (road.points.size() + growing.road.points.size() >= kMaxRoadPoints)
        throw InputError("{}: a road may have up to {} points", table_.Where(), kMaxRoadPoints);
      road.points.push_back({table_.Number(strip.x), table_.Number(strip.y)});
      for (const auto& [label, column] : strip.labels) {
        if (!has(column)) continue;
        SetLabel(
            label,
            label <= RoadLabel::kMapSize ? Json(table_.Number(column)) : Json(table_.Text(column)),
            table_.Where(), road);
      }
    } catch (const InputError& error) {
      road.problem = error.what();
    }
  }

  void EndBlock(Growing& growing) {
    auto& [road, block] = growing;
    if (IsEmpty(block)) return;
    const bool continues = Continues(road.points, block.points);
    if (road.points.size() > 1 && block.points.size() > 1) {
      AddNote(continues ? "A blank line or a comment did not end a road, because its points go on. "
                          "An id column would end it."
                        : "A blank line or a comment was taken to end a road, because its points "
                          "do not go on.",
              road);
    }
    if (!continues) Emit(road);
    if (IsEmpty(road)) {
      road = std::exchange(block, {});
      return;
    }
    road.points.insert(road.points.end(), block.points.begin(), block.points.end());
    if (road.problem.empty()) road.problem = block.problem;
    if (block.width_m) SetLabel(RoadLabel::kWidth, *block.width_m, table_.Where(), road);
    if (block.lane_width_m)
      SetLabel(RoadLabel::kLaneWidth, *block.lane_width_m, table_.Where(), road);
    block = {};
  }

  void EndRoads() {
    for (Growing& growing : growing_) {
      EndBlock(growing);
      Emit(growing.road);
    }
  }

  // A road waits for the next, because a file's only road is named after it without a number.
  void Emit(RoadRecord& road) {
    if (IsEmpty(road)) return;
    Release(/*alone=*/false);
    for (const std::string& note : header_.notes) AddNote(note, road);
    if (!road.problem.empty()) road.points.clear();
    held_ = std::exchange(road, {});
    ++count_;
  }

  void Release(bool alone) {
    if (!held_) return;
    if (held_->id.empty())
      held_->id = path_.stem().string() + (alone ? "" : fmt::format("-{}", count_));
    visit_(std::move(*held_));
  }

  TableReader& table_;
  const std::filesystem::path& path_;
  const RoadVisitor& visit_;
  Header header_;
  bool has_header_ = false;
  bool started_ = false;
  std::string unknown_header_;  // The line above the numbers, if it names two other columns.
  std::vector<Growing> growing_ = std::vector<Growing>(1);
  std::optional<RoadRecord> held_;
  std::size_t count_ = 0;
};

}  // namespace

void ReadCsvRoads(std::istream& stream, const std::filesystem::path& path, std::size_t first_line,
                  const RoadVisitor& visit) {
  TableReader table(stream, path, first_line);
  CsvReader(table, path, visit).Read();
}

}  // namespace skidpad
