#include "skidpad/methods/roads/sbft_results.h"

#include <chrono>
#include <map>
#include <nlohmann/json.hpp>

#include "skidpad/base/files.h"
#include "skidpad/base/json_lines.h"
#include "skidpad/base/parallel.h"
#include "skidpad/base/table.h"
#include "skidpad/base/text.h"
#include "skidpad/report/results_table.h"
#include "skidpad/road/road_files.h"
#include "skidpad/stats/summary.h"

namespace skidpad {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kDescriptionFile = "experiment_description.csv";
constexpr double kRoadHeightM = -28;

// Places in a record of `execution_data`.
constexpr std::size_t kPosition = 1;
constexpr std::size_t kSteering = 4;
constexpr std::size_t kIsOutside = 12;
constexpr std::size_t kLanePosition = 15;

Json ExecutionData(const RoadDrive& driven, const Domain& domain,
                   const std::vector<FeatureSample>& read) {
  const Car car = MakeCar(domain.car);
  Json records = Json::array();
  for (std::size_t i = 0; i < read.size(); ++i) {
    const DriveSample& sample = driven.drive.samples[i];
    const Vec2 forward = sample.state.pose.forward;
    const Vec2 velocity = Rotate({sample.state.speed_mps, sample.state.sideways_mps}, forward);
    const double brake = std::clamp(-sample.controls.pedal, 0.0, 1.0);
    const double throttle = std::clamp(sample.controls.pedal, 0.0, 1.0);
    const bool outside = sample.oob_share > domain.oob_tolerance;
    records.push_back({sample.time_s,
                       {read[i].position.x, read[i].position.y, kRoadHeightM},
                       {forward.x, forward.y, 0},
                       {velocity.x, velocity.y, 0},
                       read[i].steering_wheel_deg,
                       std::clamp(-sample.controls.steer_rad / car.max_steer_rad, -1.0, 1.0),
                       brake,
                       brake,
                       throttle,
                       throttle,
                       sample.state.speed_mps,
                       std::lround(ToKmh(Norm(velocity))),
                       outside,
                       outside ? 1 : 0,
                       outside ? sample.oob_share : 0,
                       read[i].lane_position_m,
                       sample.oob_share});
  }
  return records;
}

std::string OutcomeText(const RoadDrive& driven) {
  if (driven.result.verdict == Verdict::kError) return "Exhausted attempts";
  if (driven.drive.end == DriveEnd::kFinished) return "Successful test";
  return driven.drive.end == DriveEnd::kLeftLane ? "Car drove out of the lane skidpad"
                                                 : "Car is not moving fast enough skidpad";
}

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

void ScoreTest(const fs::path& path, Rules rules, Scorekeeper& keeper) {
  const std::string where = path.string();
  const Json test = ParseJson(ReadText(path, 256 * kMegabyte), where);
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
  if (word == "pass" || word == "error") return;
  if (word != "fail")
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
    keeper.AddDeparture(road, samples.back().along_m, FeaturesAroundEnd(road, samples),
                        Distance(end, NearestOnPolyline(road.nodes(), end)) < 2);
  } catch (const UnbuildableRoad& error) {
    throw InputError("{}: {}", where, error.what());
  } catch (const Json::exception& error) {
    throw InputError("{}: a record of execution_data is damaged: {}", where, error.what());
  }
}

// The names are a header row, or the first column.
std::string ExecutorOf(const fs::path& run) {
  std::vector<std::string> lines;
  if (fs::exists(run / kDescriptionFile)) {
    const std::unique_ptr<std::istream> stream = OpenText(run / kDescriptionFile);
    for (std::string line; lines.size() < 100 && ReadLine(*stream, line, kMegabyte);) {
      if (!Trim(line).empty()) lines.push_back(line);
    }
  }
  for (std::size_t row = 0; row < lines.size(); ++row) {
    const char separator = GuessSeparator(lines);
    const std::vector<std::string> cells = SplitCells(lines[row], separator);
    const auto column =
        static_cast<std::size_t>(std::ranges::find(cells, "executor", NormalName) - cells.begin());
    if (column == cells.size()) continue;
    if (cells.size() == 2 && column == 0) return cells[1];
    const std::vector<std::string> below =
        SplitCells(row + 1 < lines.size() ? lines[row + 1] : "", separator);
    if (column < below.size()) return below[column];
  }
  return "unknown";
}

std::string GeneratorOf(const fs::path& run) {
  const std::string name = fs::weakly_canonical(run).filename().string();
  const std::size_t last = name.find_last_not_of("0123456789.");
  return last != std::string::npos && last > 0 && (name[last] == '_' || name[last] == '-')
             ? name.substr(0, last)
             : name;
}

}  // namespace

Json SbftTestOf(const RoadTest& road, const RoadDrive& driven, const Domain& domain) {
  const bool valid = driven.result.verdict != Verdict::kInvalid;
  const std::span<const Vec2> nodes =
      driven.scene.road ? driven.scene.road->nodes() : std::span<const Vec2>();
  Json test{{"is_valid", valid},
            {"validation_message", valid ? "" : driven.result.reason},
            {"road_points", PointsToJson(road.points)},
            {"interpolated_points", PointsToJson({nodes.begin(), nodes.end()})}};
  if (valid) {
    const std::vector<FeatureSample> samples = FeatureSamples(
        driven.scene, MakeCar(domain.car), driven.drive, driven.drive.samples.size());
    const Features features = WholeDriveFeatures(*driven.scene.road, samples);
    test["test_outcome"] = NameOf(driven.result.verdict, kVerdictNames);
    test["description"] = OutcomeText(driven);
    test["execution_data"] = ExecutionData(driven, domain, samples);
    test["features"] = {{"DIR_COV", features.direction_coverage},
                        {"MAX_CURV", features.max_curvature}};
    if (samples.size() >= 3) {
      test["features"].update(
          {{"STD_SA", features.steering_std_deg},
           {"MEAN_LP", features.mean_lane_position_m},
           {"MAX_LP", std::ranges::max(Column(samples, &FeatureSample::lane_position_m))}});
    }
  }
  return test;
}

std::string OobStatsOf(const Repetition& repetition) {
  const auto left = std::ranges::count_if(repetition.departures, &Departure::towards_left);
  const Sparseness sparseness = repetition.sparseness.value_or(Sparseness{NAN, NAN});
  return fmt::format(
      "total_oob,left_oob,right_oob,avg_sparseness,stdev_sparseness\n"
      "{},{},{},{:.3f},{:3.0f}\n",
      repetition.departures.size(), left, std::ssize(repetition.departures) - left, sparseness.mean,
      sparseness.deviation);
}

SbftResultsWriter::SbftResultsWriter(fs::path folder, std::string executor, const Subject& subject,
                                     const Domain& domain)
    : folder_(std::move(folder)),
      executor_(std::move(executor)),
      subject_(subject),
      domain_(domain) {}

void SbftResultsWriter::Add(const RoadTest& road) {
  const auto start = std::chrono::steady_clock::now();
  const RoadDrive driven = DriveRoad({road, domain_}, subject_);
  real_seconds_ += std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  simulated_seconds_ += driven.result.sim_seconds;
  ++verdicts_[static_cast<std::size_t>(driven.result.verdict)];
  Json test = SbftTestOf(road, driven, domain_);
  test["id"] = ++count_;
  WriteFileAtomically(folder_ / fmt::format("test.{:04}.json", count_), ToText(test),
                      Durability::kKillOnly);
}

void SbftResultsWriter::Finish(const std::string& generator, const Repetition& repetition) const {
  const auto write = [&](std::string_view name, const std::string& text) {
    WriteFileAtomically(folder_ / name, text, Durability::kKillOnly);
  };
  const auto [passed, failed, invalid, errors] = verdicts_;
  write("generation_stats.csv",
        fmt::format("test_generated,test_valid,test_invalid,test_passed,test_failed,test_in_error,"
                    "real_time_generation,real_time_execution,simulated_time_execution\n"
                    "{},{},{},{},{},{},{},{},{}\n",
                    count_, count_ - invalid, invalid, passed, failed, errors,
                    repetition.generator_seconds, real_seconds_, simulated_seconds_));
  write("oob_stats.csv", OobStatsOf(repetition));
  write(kDescriptionFile,
        CsvLine(
            {"executor", "map_size", "oob_tolerance", "speed_limit", "module_name", "class_name"}) +
            CsvLine({executor_, fmt::to_string(domain_.map_size_m),
                     fmt::to_string(domain_.oob_tolerance), fmt::to_string(domain_.speed_limit_kmh),
                     "skidpad", generator}));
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
  std::map<std::string, std::map<std::string, std::vector<Repetition>>> grouped;
  ParallelStream(
      runs.size(), threads,
      [&](std::size_t i) {
        std::ranges::sort(runs[i].second, NaturalLess,
                          [](const auto& file) { return file.string(); });
        Scorekeeper keeper;
        std::vector<std::string> skipped;
        for (const fs::path& file : runs[i].second) {
          try {
            ScoreTest(file, rules, keeper);
          } catch (const InputError& error) {
            skipped.emplace_back(error.what());
          }
        }
        return std::pair(keeper.Result(), skipped);
      },
      [&](std::size_t i, const auto& scored) {
        if (scored.first.tests > 0)
          grouped[ExecutorOf(runs[i].first)][GeneratorOf(runs[i].first)].push_back(scored.first);
        std::ranges::copy(scored.second, std::back_inserter(results.skipped));
        return true;
      });
  if (grouped.empty())
    throw InputError("no test can be read. The first: {}", results.skipped.front());
  for (auto& [subject, generators] : grouped) {
    auto& entrants = results.by_subject.emplace_back(subject, std::vector<Entrant>()).second;
    for (auto& [generator, repetitions] : generators)
      entrants.push_back({generator, std::move(repetitions)});
  }
  return results;
}

}  // namespace skidpad
