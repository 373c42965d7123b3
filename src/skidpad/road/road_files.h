#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "skidpad/base/geometry.h"
#include "skidpad/base/json.h"

namespace skidpad {

inline constexpr Interval kMapSizesM{30, 1e7};
inline constexpr Interval kRoadWidthsM{3, 24};
inline constexpr Interval kLaneWidthsM{2.2, 24};

// One road as a file gives it.
struct RoadRecord {
  std::string id;
  bool id_is_number = false;  // So that results can repeat the id as it was written.
  std::vector<Vec2> points;
  std::optional<double> map_size_m;
  std::optional<bool> failed;  // The recorded verdict, if there is a PASS or a FAIL.
  std::optional<double> duration_s;
  // Why this entry could not be read, with its place. The other roads are unaffected.
  std::string problem;
  std::optional<double> width_m;
  std::optional<double> lane_width_m;
  bool was_tidied = false;  // Of repeated points or heights, which the SBFT pipeline refuses.
  // What the file holds that is not used, or was read in one of two ways. Each is a sentence.
  std::vector<std::string> notes;
  std::string source;  // The file's name for the set-up that the verdict comes from.
};

using RoadVisitor = std::function<void(RoadRecord)>;

// Streams the roads of a file, or of a folder's files in name order. docs/reference/roads.md gives
// the formats. Throws an InputError if there is no road at all.
void ReadRoads(const std::filesystem::path& path, const RoadVisitor& visit);
std::vector<RoadRecord> ReadRoads(const std::filesystem::path& path);
// Only those whose `source` is this, unless it is empty.
void ReadRoadsOfSource(const std::filesystem::path& path, const std::string& source,
                       const RoadVisitor& visit);

// A list of [x, y] pairs or of {x, y} objects. Errors start with `where`.
std::vector<Vec2> PointsFromJson(const Json& list, const std::string& where);
Json PointsToJson(const std::vector<Vec2>& points);

// A road's id with the type that its file gave it.
Json IdOf(const RoadRecord& record);

}  // namespace skidpad
