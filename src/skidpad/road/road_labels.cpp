#include "skidpad/road/road_labels.h"

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>

#include "skidpad/base/error.h"
#include "skidpad/base/table.h"
#include "skidpad/base/text.h"

namespace skidpad {
namespace {

std::optional<double> NumberOf(const Json& value) {
  return value.is_number() ? value.get<double>() : NumberInCell(PlainText(value));
}

void KeepLeast(std::optional<double>& kept, std::string_view name, Interval allowed,
               const Json& value, const std::string& where, RoadRecord& record) {
  const std::optional<double> number = NumberOf(value);
  if (!number || !allowed.Contains(*number)) {
    throw InputError("{}: {} = {}: must be a number from {} to {}", where, name,
                     Excerpt(ToText(value)), allowed.low, allowed.high);
  }
  if (kept && *kept != *number)
    AddNote(fmt::format("Where a road's {} varies, the least is used throughout.", name), record);
  kept = std::min(*number, kept.value_or(*number));
}

void SetOutcome(const Json& value, RoadRecord& record) {
  const std::string word = NormalName(PlainText(value));
  const auto is_among = [&](std::initializer_list<std::string_view> words) {
    return std::ranges::count(words, word) > 0;
  };
  if (is_among({"fail", "failed", "failure", "failing", "unsafe"})) {
    record.failed = true;
  } else if (is_among({"pass", "passed", "passing", "success", "safe"})) {
    record.failed = false;
  } else if (!is_among({"", "error", "invalid", "not_executed", "unknown"})) {
    AddNote(fmt::format("The outcome '{}' is neither PASS nor FAIL, and is not used.",
                        Excerpt(PlainText(value))),
            record);
  }
}

}  // namespace

std::string PlainName(std::string_view name) {
  std::string plain = NormalName(name);
  for (const std::string_view unit : {"(m)", "[m]", "_m", "(s)", "[s]", "_s"}) {
    if (plain.ends_with(unit)) plain.resize(plain.size() - unit.size());
  }
  std::erase_if(plain, [](char letter) { return letter == '#' || letter == '_'; });
  return plain == "xm" || plain == "ym" ? plain.substr(0, 1) : plain;
}

std::optional<RoadLabel> RoadLabelNamed(std::string_view name) {
  static const std::map<std::string, RoadLabel, std::less<>> labels{
      {"width", RoadLabel::kWidth},
      {"roadwidth", RoadLabel::kWidth},
      {"w", RoadLabel::kWidth},
      {"lanewidth", RoadLabel::kLaneWidth},
      {"mapsize", RoadLabel::kMapSize},
      {"duration", RoadLabel::kDuration},
      {"testduration", RoadLabel::kDuration},
      {"outcome", RoadLabel::kOutcome},
      {"testoutcome", RoadLabel::kOutcome},
      {"source", RoadLabel::kSource}};
  const auto found = labels.find(PlainName(name));
  return found == labels.end() ? std::nullopt : std::optional(found->second);
}

void SetLabel(RoadLabel label, const Json& value, const std::string& where, RoadRecord& record) {
  if (value.is_null()) return;
  switch (label) {
    case RoadLabel::kWidth:
      KeepLeast(record.width_m, "width", kRoadWidthsM, value, where, record);
      break;
    case RoadLabel::kLaneWidth:
      KeepLeast(record.lane_width_m, "lane_width", kLaneWidthsM, value, where, record);
      break;
    case RoadLabel::kMapSize:
      KeepLeast(record.map_size_m, "map_size", kMapSizesM, value, where, record);
      break;
    case RoadLabel::kDuration:
      record.duration_s = NumberOf(value);
      break;
    case RoadLabel::kOutcome:
      SetOutcome(value, record);
      break;
    case RoadLabel::kSource:
      if (value.is_string()) record.source = value.get<std::string>();
      break;
  }
}

void AddNote(std::string note, RoadRecord& record) {
  if (std::ranges::count(record.notes, note) == 0) record.notes.push_back(std::move(note));
}

}  // namespace skidpad
