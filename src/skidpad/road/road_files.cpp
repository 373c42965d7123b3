#include "skidpad/road/road_files.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "skidpad/base/files.h"
#include "skidpad/base/text.h"
#include "skidpad/road/csv_roads.h"
#include "skidpad/road/road.h"

namespace skidpad {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kMaxEntryBytes = 32 * kMegabyte;
// A file that starts with this many unreadable entries is taken not to hold roads.
constexpr std::size_t kMaxLeadingProblems = 100;

// Keys match in any letter case, with or without underscores. Null counts as missing.
const Json* Find(const Json* object, std::initializer_list<std::string_view> names) {
  if (object == nullptr || !object->is_object()) return nullptr;
  for (const std::string_view name : names) {
    for (const auto& [key, value] : object->get_ref<const Json::object_t&>()) {
      std::string bare = NormalName(key);
      std::erase(bare, '_');
      if (bare == name && !value.is_null()) return &value;
    }
  }
  return nullptr;
}

std::optional<double> NumberIn(const Json* value) {
  if (value == nullptr) return std::nullopt;
  if (value->is_number()) return value->get<double>();
  return value->is_string() ? ParseNumber(value->get_ref<const std::string&>()) : std::nullopt;
}

void ReadLabels(const Json& entry, const std::string& where, RoadRecord& record) {
  if (const Json* size = Find(&entry, {"mapsize"})) {
    record.map_size_m = NumberIn(size);
    if (!record.map_size_m || !kMapSizesM.Contains(*record.map_size_m)) {
      throw InputError("{}: map_size = {}: must be a number from {} to {}", where,
                       Excerpt(ToText(*size)), kMapSizesM.low, kMapSizesM.high);
    }
  }
  const Json* sdc_info = Find(Find(&entry, {"metadata"}), {"testinfo"});
  const Json* labels = sdc_info != nullptr ? sdc_info : &entry;
  const Json* outcome = Find(labels, {"outcome", "testoutcome"});
  if (outcome != nullptr && outcome->is_string()) {
    const std::string word = NormalName(outcome->get_ref<const std::string&>());
    if (word == "pass" || word == "fail") record.failed = word == "fail";
  }
  record.duration_s = NumberIn(Find(labels, {"duration", "testduration"}));
}

// Turns JSON entries into records, and holds unreadable ones back until the file proves to hold
// roads.
class EntryReader {
 public:
  EntryReader(const fs::path& path, const RoadVisitor& visit) : path_(path), visit_(visit) {}

  void Take(std::string_view text, std::size_t line) {
    const std::string where = fmt::format("{}, line {}", path_.string(), line);
    Json entry;
    try {
      if (text.size() > kMaxEntryBytes) {
        throw InputError("{}: one entry may take up to {} MB", where, kMaxEntryBytes / kMegabyte);
      }
      entry = ParseJson(text, where);
    } catch (const InputError& error) {
      Hold({.id = NextId(), .problem = error.what()});
      return;
    }
    const Json* list = Find(&entry, {"roads", "tests"});
    if (list != nullptr && list->is_array()) {
      for (const Json& item : *list) TakeRoad(item, where);
    } else {
      TakeRoad(entry, where);
    }
  }

  void Finish() const {
    if (!held_.empty()) throw InputError("{}", held_.front().problem);
    if (!found_road_) throw InputError("{}: holds no roads", path_.string());
  }

 private:
  std::string NextId() { return fmt::format("{}-{}", path_.stem().string(), ++count_); }

  void TakeRoad(const Json& entry, const std::string& where) {
    RoadRecord record{.id = NextId()};
    if (const Json* id = Find(&entry, {"id", "testid"})) {
      if (const Json* oid = Find(id, {"$oid"})) id = oid;
      record.id = id->is_string() ? id->get<std::string>() : ToText(*id);
      record.id_is_number = id->is_number();
    }
    const Json* points = entry.is_array() ? &entry : Find(&entry, {"roadpoints"});
    if (points == nullptr) points = Find(Find(Find(&entry, {"case"}), {"spec"}), {"roadpoints"});
    if (points == nullptr) {
      record.problem = fmt::format("{}: {} has no road_points", where, Excerpt(ToText(entry)));
      Hold(std::move(record));
      return;
    }
    try {
      record.points = PointsFromJson(*points, where);
      ReadLabels(entry, where, record);
    } catch (const InputError& error) {
      record.problem = error.what();
    }
    found_road_ = true;
    for (RoadRecord& earlier : std::exchange(held_, {})) visit_(std::move(earlier));
    visit_(std::move(record));
  }

  void Hold(RoadRecord record) {
    if (found_road_) {
      visit_(std::move(record));
      return;
    }
    held_.push_back(std::move(record));
    if (held_.size() >= kMaxLeadingProblems) Finish();
  }

  const fs::path& path_;
  const RoadVisitor& visit_;
  std::vector<RoadRecord> held_;
  std::size_t count_ = 0;
  bool found_road_ = false;
};

// Cuts a JSON text into entries without holding more than one: the items of a list of roads, or
// else the values that follow one another.
class EntrySplitter {
 public:
  EntrySplitter(std::istream& stream, std::size_t line) : buffer_(*stream.rdbuf()), line_(line) {}

  void Run(EntryReader& reader, const fs::path& path) {
    SkipBlanks();
    if (buffer_.sgetc() == '[') {
      Advance();
      SkipBlanks();
      if (buffer_.sgetc() == ']') return;
      const std::size_t first_line = line_;
      const std::string first =
          buffer_.sgetc() == '{' ? CutValue("", /*may_be_one_line=*/false) : "";
      if (first.empty() || IsPoint(first)) {  // One road, as a bare list of points.
        reader.Take(
            CutValue(first.empty() ? "[" : "[" + first + (buffer_.sgetc() == ']' ? "" : ","),
                     /*may_be_one_line=*/false),
            first_line);
      } else {
        reader.Take(first, first_line);
        while (buffer_.sgetc() != ']') {
          if (buffer_.sgetc() == EOF) {
            throw InputError("{}, line {}: the list is cut off before its ']'", path.string(),
                             line_);
          }
          TakeValue(reader, /*may_be_one_line=*/false);
        }
        Advance();
        SkipBlanks();
      }
    }
    while (buffer_.sgetc() != EOF) TakeValue(reader, /*may_be_one_line=*/true);
  }

 private:
  char Advance() {
    const auto letter = static_cast<char>(buffer_.sbumpc());
    if (letter == '\n' || (letter == '\r' && buffer_.sgetc() != '\n')) ++line_;
    return letter;
  }

  // Also skips comment lines and Markdown fences.
  void SkipBlanks() {
    const auto next_is = [&](std::string_view letters) {
      return letters.find(static_cast<char>(buffer_.sgetc())) != std::string_view::npos;
    };
    for (bool in_comment = false; buffer_.sgetc() != EOF; Advance()) {
      in_comment = (in_comment || next_is("#/`")) && !next_is("\r\n");
      if (!in_comment && !next_is(" \t\r\n,\x1a")) return;
    }
  }

  void TakeValue(EntryReader& reader, bool may_be_one_line) {
    const std::size_t first_line = line_;
    reader.Take(CutValue("", may_be_one_line), first_line);
  }

  // The rest of the value that `text` starts.
  std::string CutValue(std::string text, bool may_be_one_line) {
    JsonScanner scanner;
    for (const char letter : text) scanner.Take(letter);
    while (buffer_.sgetc() != EOF) {
      const char letter = Advance();
      if (text.size() <= kMaxEntryBytes) text.push_back(letter);
      scanner.Take(letter);
      const bool line_ends = letter == '\n' || letter == '\r';
      if (scanner.depth() <= 0 &&
          (line_ends || (!scanner.in_string() && (letter == '}' || letter == ']'))))
        break;
      // A damaged line of JSON Lines must not swallow the next road.
      if (line_ends && may_be_one_line && buffer_.sgetc() == '{' && IsOneLine(text)) break;
    }
    SkipBlanks();
    return text;
  }

  static bool IsPoint(std::string_view text) {
    if (text.size() > 1000) return false;
    const Json value = Json::parse(text, nullptr, /*allow_exceptions=*/false);
    return Find(&value, {"x"}) != nullptr && Find(&value, {"roadpoints"}) == nullptr;
  }

  static bool IsOneLine(std::string_view text) {
    return Trim(text).find_first_of("\r\n") == std::string_view::npos;
  }

  std::streambuf& buffer_;
  std::size_t line_;
};

void ReadRoadFile(const fs::path& path, const RoadVisitor& visit) {
  const std::unique_ptr<std::istream> stream = OpenText(path);
  std::size_t line = 1;
  while (stream->peek() != EOF && std::isspace(stream->peek()) != 0 && stream->peek() != '\t') {
    if (stream->get() == '\n') ++line;
  }
  const bool named_json = Lowercase(path.extension().string()).find("json") != std::string::npos;
  if (stream->peek() != '{' && stream->peek() != '[' && !named_json) {
    ReadCsvRoads(*stream, path, line, visit);
    return;
  }
  EntryReader reader(path, visit);
  EntrySplitter(*stream, line).Run(reader, path);
  reader.Finish();
}

std::vector<fs::path> RoadFilesIn(const fs::path& folder) {
  std::vector<fs::path> files;
  for (const auto& entry : fs::directory_iterator(folder)) {
    const std::string extension = Lowercase(entry.path().extension().string());
    if (!entry.is_directory() && !entry.path().filename().string().starts_with('.') &&
        (extension == ".json" || extension == ".jsonl" || extension == ".csv")) {
      files.push_back(entry.path());
    }
  }
  // A results folder of the competition also holds statistics, which are not roads.
  const auto is_sbft_test = [](const fs::path& file) {
    const std::string name = Lowercase(file.filename().string());
    return name.starts_with("test.") && name.ends_with(".json") && name != "test.json";
  };
  if (std::ranges::any_of(files, is_sbft_test)) std::erase_if(files, std::not_fn(is_sbft_test));
  std::ranges::sort(files, NaturalLess, [](const fs::path& file) { return file.string(); });
  return files;
}

}  // namespace

void ReadRoads(const fs::path& path, const RoadVisitor& visit) {
  std::error_code ignored;
  if (!fs::is_directory(path, ignored)) {
    ReadRoadFile(path, visit);
    return;
  }
  bool found_road = false;
  for (const fs::path& file : RoadFilesIn(path)) {
    bool visiting = false;  // The visitor's own errors are not this file's.
    try {
      ReadRoadFile(file, [&](RoadRecord record) {
        found_road = visiting = true;
        visit(std::move(record));
        visiting = false;
      });
    } catch (const InputError& error) {
      if (visiting) throw;
      visit({.id = file.stem().string(), .problem = error.what()});
    }
  }
  if (!found_road) {
    throw InputError("{}: the folder has no .json, .jsonl or .csv file of roads", path.string());
  }
}

std::vector<RoadRecord> ReadRoads(const fs::path& path) {
  std::vector<RoadRecord> records;
  ReadRoads(path, [&](RoadRecord record) { records.push_back(std::move(record)); });
  return records;
}

std::vector<Vec2> PointsFromJson(const Json& list, const std::string& where) {
  if (!list.is_array()) {
    throw InputError("{}: road_points = {}: must be a list of [x, y] pairs", where,
                     Excerpt(ToText(list)));
  }
  std::vector<Vec2> points;
  points.reserve(list.size());
  for (const Json& item : list) {
    const bool is_pair = item.is_array() && item.size() == 2;
    const std::optional<double> x = NumberIn(is_pair ? &item[0] : Find(&item, {"x"}));
    const std::optional<double> y = NumberIn(is_pair ? &item[1] : Find(&item, {"y"}));
    if (!x || !y) {
      throw InputError("{}: point {} is {}; it must be two finite numbers, [x, y]", where,
                       points.size() + 1, Excerpt(ToText(item)));
    }
    points.push_back({*x, *y});
  }
  return points;
}

Json PointsToJson(const std::vector<Vec2>& points) {
  Json::array_t list;
  list.reserve(points.size());
  for (const Vec2 point : points) list.emplace_back(Json::array_t{point.x, point.y});
  return list;
}

}  // namespace skidpad
