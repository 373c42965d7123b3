#include "skidpad/road/road_files.h"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>

#include "skidpad/base/files.h"
#include "skidpad/base/json_lines.h"
#include "skidpad/base/text.h"
#include "skidpad/road/csv_roads.h"
#include "skidpad/road/plain_points.h"
#include "skidpad/road/road.h"
#include "skidpad/road/road_labels.h"

namespace skidpad {
namespace {

namespace fs = std::filesystem;

// A file that starts with this many unreadable entries is taken not to hold roads.
constexpr std::size_t kMaxLeadingProblems = 100;

const Json* Find(const Json* object, std::initializer_list<std::string_view> names) {
  for (const std::string_view name : names) {
    if (const Json* value = object != nullptr ? FindMember(*object, name) : nullptr) return value;
  }
  return nullptr;
}

std::optional<double> NumberIn(const Json* value) {
  if (value == nullptr) return std::nullopt;
  if (value->is_number()) return value->get<double>();
  return value->is_string() ? ParseNumber(value->get_ref<const std::string&>()) : std::nullopt;
}

// Keys that would change a drive, if a road's file could set them.
bool IsSetting(std::string_view key) {
  constexpr auto kSettings = std::to_array<std::string_view>(
      {"rules",    "side",         "markings", "car",   "speedlimit", "speed",   "maxspeed",
       "risk",     "oobtolerance", "jitter",   "dusk",  "fog",        "weather", "lanes",
       "numlanes", "closed",       "loop",     "units", "unit",       "scale",   "friction",
       "hazards",  "rain",         "night",    "glare", "shadows",    "wetroad", "wornpaint"});
  return std::ranges::count(kSettings, PlainName(key)) > 0;
}

void ReadLabels(const Json& entry, const std::string& where, RoadRecord& record) {
  if (!entry.is_object()) return;
  for (const auto& [key, value] : entry.items()) {
    if (const std::optional<RoadLabel> label = RoadLabelNamed(key)) {
      SetLabel(*label, value, where, record);
    } else if (IsSetting(key)) {
      AddNote(fmt::format("The key '{}' is not used. Give such a setting as a flag.", Excerpt(key)),
              record);
    }
  }
}

// A point may be [x, y, height, width], as in BeamNG.
void ReadPoints(Json list, const std::string& where, RoadRecord& record) {
  for (Json& point : list) {
    const bool is_long = point.is_array() && (point.size() == 3 || point.size() == 4);
    if (is_long || Find(&point, {"z"}) != nullptr)
      AddNote("The height of a point is not used, because roads are flat.", record);
    if (point.is_object() && point.size() > 2) ReadLabels(point, where, record);
    if (!is_long) continue;
    if (point.size() == 4) SetLabel(RoadLabel::kWidth, point[3], where, record);
    point.erase(point.begin() + 2, point.end());
    record.was_tidied = true;
  }
  record.points = PointsFromJson(list, where);
}

// Turns JSON entries into records, and holds unreadable ones back until the file proves to hold
// roads.
class EntryReader {
 public:
  EntryReader(const fs::path& path, const RoadVisitor& visit) : path_(path), visit_(visit) {}

  void Take(std::string_view text, std::size_t line) {
    const std::string where = fmt::format("{}, line {}", path_.string(), line);
    if (std::optional<PlainPoints> plain = CutPlainPoints(text)) {
      const Json rest = Json::parse(plain->rest, nullptr, /*allow_exceptions=*/false);
      const Json* points = Find(&rest, {"roadpoints"});
      if (points != nullptr && *points == kCutPoints &&
          Find(&rest, {"roads", "tests"}) == nullptr) {
        TakeRoad(rest, where, std::move(plain->points));
        return;
      }
    }
    Json entry;
    try {
      entry = ParseJsonEntry(text, where);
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

  void TakeRoad(const Json& entry, const std::string& where, std::vector<Vec2> cut_points = {}) {
    RoadRecord record{.id = NextId(), .points = std::move(cut_points)};
    if (const Json* id = Find(&entry, {"id", "testid"})) {
      if (const Json* oid = Find(id, {"$oid"})) id = oid;
      record.id = PlainText(*id);
      record.id_is_number = id->is_number();
    }
    const Json* points = entry.is_array() ? &entry : Find(&entry, {"roadpoints", "samplenodes"});
    if (points == nullptr) points = Find(Find(Find(&entry, {"case"}), {"spec"}), {"roadpoints"});
    if (points == nullptr) {
      record.problem = fmt::format("{}: {} has no road_points", where, Excerpt(ToText(entry)));
      Hold(std::move(record));
      return;
    }
    try {
      if (record.points.empty()) ReadPoints(*points, where, record);
      if (Find(&entry, {"case"}) == nullptr) ReadLabels(entry, where, record);
      if (const Json* sdc_info = Find(Find(&entry, {"metadata"}), {"testinfo"}))
        ReadLabels(*sdc_info, where, record);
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

bool IsPoint(std::string_view text) {
  if (text.size() > 1000) return false;
  const Json value = Json::parse(text, nullptr, /*allow_exceptions=*/false);
  return Find(&value, {"x"}) != nullptr && Find(&value, {"roadpoints"}) == nullptr;
}

void ReadRoadFile(const fs::path& path, const RoadVisitor& take) {
  // A recorder repeats a point while the car stands.
  const RoadVisitor visit = [&](RoadRecord record) {
    const auto repeated = std::ranges::unique(record.points);
    record.was_tidied = record.was_tidied || !repeated.empty();
    record.points.erase(repeated.begin(), repeated.end());
    take(std::move(record));
  };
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
  SplitJsonEntries(*stream, path, line, IsPoint,
                   [&](std::string_view text, std::size_t at) { reader.Take(text, at); });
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

void ReadRoadsOfSource(const fs::path& path, const std::string& source, const RoadVisitor& visit) {
  std::set<std::string> seen;
  ReadRoads(path, [&](RoadRecord record) {
    if (!record.source.empty() && (seen.size() < 20 || record.source == source))
      seen.insert(record.source);
    if (source.empty() || record.source == source) visit(std::move(record));
  });
  if (source.empty() || seen.contains(source)) return;
  throw InputError(
      "{}: no road has the source '{}'. {}", path.string(), Excerpt(source),
      seen.empty() ? "None has a source."
                   : SuggestName(source, std::vector<std::string_view>(seen.begin(), seen.end())));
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

Json IdOf(const RoadRecord& record) {
  return record.id_is_number ? ParseJson(record.id, "id") : Json(record.id);
}

}  // namespace skidpad
