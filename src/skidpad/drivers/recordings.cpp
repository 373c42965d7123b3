#include "skidpad/drivers/recordings.h"

#include <map>
#include <nlohmann/json.hpp>

#include "skidpad/base/json_lines.h"
#include "skidpad/base/text.h"
#include "skidpad/base/toml.h"
#include "skidpad/road/road_files.h"

namespace skidpad {
namespace {

// Further out, a car is lost and its place along the road means little.
constexpr double kLostM = 4;

std::vector<PathPoint> PathFrom(const Json& samples, const Road& road, const Domain& domain,
                                const std::string& where) {
  const double axis_left_m = MakeCar(domain.car).sbft_position_right_m;
  std::vector<PathPoint> path;
  RoadPlace place;
  for (const Json& sample : samples) {
    if (!sample.is_array() || sample.size() < 3 || !sample[1].is_number() ||
        !sample[2].is_number()) {
      throw InputError("{}: sample {} must be [time, x, y] or [time, x, y, speed]", where,
                       Excerpt(ToText(sample)));
    }
    place = road.Locate({sample[1].get<double>(), sample[2].get<double>()}, place.segment);
    const double left_m = place.left_m + axis_left_m;
    if (!Interval{-kLostM, kLostM}.Contains(left_m - domain.layout.lane_centre_left_m())) break;
    // One point every few metres, so that standing at the start does not outweigh the drive.
    if (!path.empty() && place.along_m < path.back().along_m + 2) continue;
    path.push_back({place.along_m, left_m});
    if (sample.size() > 3 && sample[3].is_number()) path.back().speed_mps = sample[3].get<double>();
  }
  return path;
}

void AddPaths(const std::filesystem::path& drives, const std::map<std::string, std::size_t>& by_id,
              RecordingSet& set) {
  ReadJsonValues(drives, [&](const Json& drive, const std::string& where) {
    const Json* id = FindMember(drive, "id");
    const Json* samples = FindMember(drive, "samples");
    if (id == nullptr || samples == nullptr || !samples->is_array())
      throw InputError("{}: a drive needs an 'id' and a list of 'samples'", where);
    const auto found = by_id.find(PlainText(*id));
    if (found == by_id.end()) return;
    RecordedDrive& recording = set.recordings[found->second];
    recording.path = PathFrom(*samples, *recording.road, set.domain, where);
  });
  if (std::ranges::all_of(set.recordings,
                          [](const RecordedDrive& one) { return one.path.empty(); }))
    throw InputError("{}: no drive has the id of one of the roads and starts on that road",
                     drives.string());
}

}  // namespace

RecordingSet ReadRecordings(const RecordingFiles& files, const Domain& domain) {
  RecordingSet set{files.source.empty() ? files.roads.filename().string() : files.source, domain};
  std::map<std::string, std::size_t> by_id;
  ReadRoadsOfSource(files.roads, files.source, [&](RoadRecord record) {
    if (record.problem.empty() && !record.failed) record.problem = "no PASS or FAIL outcome";
    try {
      if (record.problem.empty()) {
        set.recordings.push_back(
            {std::make_shared<Road>(std::move(record.points), domain.rules), *record.failed});
        by_id.emplace(record.id, set.recordings.size() - 1);
      }
    } catch (const UnbuildableRoad& error) {
      record.problem = error.what();
    }
    if (!record.problem.empty()) set.skipped.push_back(record.id + ": " + record.problem);
  });
  if (set.recordings.empty()) {
    throw InputError("{}: no road can be used. The first, {}", files.roads.string(),
                     set.skipped.front());
  }
  if (!files.drives.empty()) AddPaths(files.drives, by_id, set);
  return set;
}

std::vector<RecordingSet> ReadRecordingList(const std::filesystem::path& path,
                                            const std::filesystem::path& data_folder,
                                            const Domain& defaults) {
  const Json toml = ReadToml(path);
  const std::filesystem::path folder = data_folder.empty() ? path.parent_path() : data_folder;
  std::vector<RecordingSet> sets;
  for (const Fields& table :
       Fields(toml, path.string(), {"recordings"})
           .Tables("recordings", {"roads", "drives", "source", "weight", "domain"})) {
    const RecordingFiles files{folder / table.Text("roads"),
                               table.Has("drives") ? folder / table.Text("drives") : "",
                               table.Text("source", "")};
    sets.push_back(ReadRecordings(
        files, WithLayers(defaults, std::array{table.Table("domain", DomainKeys())})));
    sets.back().weight = table.Number("weight", {0, 1000}, 1);
  }
  if (sets.empty()) throw InputError("{}: has no [[recordings]]", path.string());
  return sets;
}

}  // namespace skidpad
