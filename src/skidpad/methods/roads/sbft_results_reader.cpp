#include "skidpad/methods/roads/sbft_results.h"

#include <map>
#include <nlohmann/json.hpp>

#include "skidpad/base/encoding.h"
#include "skidpad/base/files.h"
#include "skidpad/base/json_lines.h"
#include "skidpad/base/parallel.h"
#include "skidpad/base/table.h"
#include "skidpad/base/text.h"
#include "skidpad/road/road_files.h"

namespace skidpad {
namespace {

namespace fs = std::filesystem;

// Places in a record of `execution_data`.
constexpr std::size_t kPosition = 1;
constexpr std::size_t kSteering = 4;
constexpr std::size_t kIsOutside = 12;
constexpr std::size_t kLanePosition = 15;

bool IsTestFile(const fs::path& path) {
  const std::string name = Lowercase(path.filename().string());
  return name.starts_with("test.") && name.ends_with(".json") && name != "test.json";
}

bool IsTrue(const Json& value) { return value == true || (value.is_number() && value != 0); }

// Up to the first one outside the lane; empty if there is none.
std::vector<FeatureSample> SamplesToDeparture(const Json& records, const Road& road) {
  std::vector<FeatureSample> samples;
  RoadPlace place;
  for (const Json& record : records) {
    const Vec2 position{record.at(kPosition).at(0), record.at(kPosition).at(1)};
    place = road.Locate(position, place.segment);
    samples.push_back({position, place.along_m, record.at(kSteering), record.at(kLanePosition)});
    if (IsTrue(record.at(kIsOutside))) return samples;
  }
  return {};
}

// The names are a header row, or the first column.
std::map<std::string, std::string> DescriptionOf(const fs::path& run) {
  std::map<std::string, std::string> settings;
  if (!fs::exists(run / kDescriptionFile)) return settings;
  for (TableReader table(run / kDescriptionFile); table.NextRow();) {
    const Cells names = table.cells();
    if (names.size() == 2 && NormalName(names[1]) != "executor") {
      settings[NormalName(names[0])] = names[1];
    } else if (std::ranges::count(names, "executor", NormalName) > 0 && table.NextRow()) {
      for (std::size_t i = 0; i < names.size(); ++i)
        settings[NormalName(names[i])] = i < table.cells().size() ? table.cells()[i] : "";
    }
  }
  return settings;
}

// Runs are compared only if they agree in all of this.
struct SetUp {
  std::string driver;
  std::map<std::string, std::string> settings;

  auto operator<=>(const SetUp&) const = default;
};

SetUp SetUpOf(const fs::path& run) {
  std::map<std::string, std::string> described = DescriptionOf(run);
  // `skidpad sbft` has this option of its own, and drives stand-ins for the two executors.
  const bool stood_in = described.contains("simulations");
  SetUp set_up{described["executor"].empty() ? "unknown" : described["executor"]};
  const std::string model =
      set_up.driver == "dave2" ? fs::path(described["dave2_model"]).filename().string() : "";
  if (stood_in) {
    set_up.driver = model.empty() ? "planner" : model;
  } else if (!model.empty()) {
    set_up.settings["model"] = model;
  }
  if (set_up.driver == "planner" && described["risk"].empty())
    described["risk"] = fmt::to_string(Domain().risk);
  for (const char* key : {"oob_tolerance", "speed_limit", "map_size", "risk"}) {
    if (const std::optional<double> value = NumberInCell(described[key]))
      set_up.settings[key] = fmt::to_string(*value);
  }
  return set_up;
}

using RunsBySetUp = std::map<SetUp, std::map<std::string, std::vector<Repetition>>>;

// The driver, and the settings in which another set-up of that driver differs.
std::string LabelOf(const SetUp& set_up, const RunsBySetUp& all) {
  std::string label = set_up.driver;
  for (const auto& setting : set_up.settings) {
    const bool differs = std::ranges::any_of(all, [&](const auto& runs) {
      const SetUp& other = runs.first;
      return other.driver == set_up.driver && std::ranges::count(other.settings, setting) == 0;
    });
    if (differs) label += fmt::format(", {} {}", setting.first, setting.second);
  }
  return RepairUtf8(label);
}

std::string GeneratorOf(const fs::path& run) {
  const std::string name = fs::weakly_canonical(run).filename().string();
  const std::size_t last = name.find_last_not_of("0123456789.");
  return last != std::string::npos && last > 0 && (name[last] == '_' || name[last] == '-')
             ? name.substr(0, last)
             : name;
}

}  // namespace

void ScoreSbftTest(const Json& test, const std::string& where, Rules rules, Scorekeeper& keeper) {
  const Json* valid = FindMember(test, "is_valid");
  if (valid == nullptr) throw InputError("{}: has no is_valid", where);
  if (!IsTrue(*valid)) {
    keeper.AddInvalid();
    return;
  }
  keeper.AddDriven();
  const Json* outcome = FindMember(test, "test_outcome");
  const std::string word = outcome != nullptr && outcome->is_string()
                               ? NormalName(Trim(outcome->get_ref<const std::string&>()))
                               : "";
  if (word == "pass" || word == "passed" || word == "error") return;
  if (word != "fail" && word != "failed")
    throw InputError("{}: test_outcome = '{}': must be PASS, FAIL or ERROR", where, Excerpt(word));
  const Json* points = FindMember(test, "road_points");
  const Json* records = FindMember(test, "execution_data");
  if (points == nullptr || records == nullptr)
    throw InputError("{}: a failure needs road_points and execution_data", where);
  try {
    const Road road(PointsFromJson(*points, where), rules);
    const std::vector<FeatureSample> samples = SamplesToDeparture(*records, road);
    if (samples.empty()) return;
    const Vec2 end = samples.back().position;
    keeper.AddDeparture(road, samples.back(), FeaturesAroundEnd(road, samples),
                        Distance(end, NearestOnPolyline(road.nodes(), end)) < 2);
  } catch (const UnbuildableRoad& error) {
    throw InputError("{}: {}", where, error.what());
  } catch (const Json::exception& error) {
    throw InputError("{}: a record of execution_data is damaged: {}", where, error.what());
  }
}

SbftResults ReadSbftResults(const fs::path& folder, Rules rules, int threads) {
  if (!fs::is_directory(folder)) throw InputError("{}: no such folder", folder.string());
  std::map<fs::path, std::vector<fs::path>> by_run;
  for (const auto& entry :
       fs::recursive_directory_iterator(folder, fs::directory_options::skip_permission_denied)) {
    if (IsTestFile(entry.path())) by_run[entry.path().parent_path()].push_back(entry.path());
  }
  if (by_run.empty()) throw InputError("{}: has no test.NNNN.json, at any depth", folder.string());
  std::vector<std::pair<fs::path, std::vector<fs::path>>> runs(by_run.begin(), by_run.end());

  SbftResults results;
  RunsBySetUp grouped;
  ParallelStream(
      runs.size(), threads,
      [&](std::size_t i) {
        std::ranges::sort(runs[i].second, NaturalLess,
                          [](const auto& file) { return file.string(); });
        Scorekeeper keeper(Scorekeeper::kPipelineStretches);
        std::vector<std::string> skipped;
        for (const fs::path& file : runs[i].second) {
          try {
            ScoreSbftTest(ParseJson(ReadText(file, 256 * kMegabyte), file.string()), file.string(),
                          rules, keeper);
          } catch (const InputError& error) {
            skipped.emplace_back(error.what());
          }
        }
        return std::pair(keeper.Result(), skipped);
      },
      [&](std::size_t i, const auto& scored) {
        if (scored.first.tests > 0)
          grouped[SetUpOf(runs[i].first)][GeneratorOf(runs[i].first)].push_back(scored.first);
        std::ranges::copy(scored.second, std::back_inserter(results.skipped));
        return true;
      });
  if (grouped.empty())
    throw InputError("no test can be read. The first: {}", results.skipped.front());
  for (auto& [set_up, generators] : grouped) {
    auto& entrants =
        results.by_subject.emplace_back(LabelOf(set_up, grouped), std::vector<Entrant>()).second;
    for (auto& [generator, repetitions] : generators)
      entrants.push_back({generator, std::move(repetitions)});
  }
  return results;
}

}  // namespace skidpad
