#include "skidpad/methods/roads/export.h"

#include <algorithm>

#include "skidpad/base/text.h"
#include "skidpad/methods/roads/asam_files.h"
#include "skidpad/methods/roads/road_case.h"
#include "skidpad/methods/roads/road_suite.h"
#include "skidpad/run/run_folder.h"

namespace skidpad {
namespace {

namespace fs = std::filesystem;

bool IsCaseFile(const fs::path& path) {
  if (Lowercase(path.extension().string()) != ".json") return false;
  // Keys are stored in order, and "case" is the first.
  std::string start(64, ' ');
  OpenText(path)->read(start.data(), std::ssize(start));
  std::erase_if(start, [](unsigned char letter) { return std::isspace(letter) != 0; });
  return start.starts_with(R"({"case":)");
}

std::vector<fs::path> CaseFilesIn(const fs::path& path) {
  std::vector<fs::path> files;
  if (fs::is_directory(path)) {
    for (const fs::directory_entry& entry : fs::directory_iterator(path)) {
      if (entry.is_regular_file() && IsCaseFile(entry.path())) files.push_back(entry.path());
    }
  } else if (IsCaseFile(path)) {
    files.push_back(path);
  }
  std::ranges::sort(files);
  return files;
}

class Exporter {
 public:
  Exporter(const ExportOptions& options, const std::function<void(const ExportedRoad&)>& report)
      : options_(options), report_(report) {}

  void AddCase(std::string id, const Case& test, const Outcome& outcome, const std::string& where) {
    if (test.kind != kRoadKind) {
      skipped.push_back(fmt::format("{}: a {} case is not a road", where, test.kind));
      return;
    }
    RoadCase road = RoadCaseFrom(test, where, options_.overrides);
    RoadRecord record{.id = std::move(id), .points = std::move(road.road.points)};
    if (const RoadResult result = RoadResultFrom(outcome); result.WasDriven()) {
      record.failed = result.verdict == Verdict::kFail;
      record.duration_s = result.sim_seconds;
    }
    AddRoad(record, road.settings);
  }

  void AddRoad(const RoadRecord& record, Domain domain) {
    if (!record.problem.empty()) {
      skipped.push_back(record.problem);
      return;
    }
    domain.map_size_m = record.map_size_m.value_or(domain.map_size_m);
    domain.layout = SuiteDomain{domain, options_.overrides}.For(record).layout;
    try {
      const Road road(record.points,
                      options_.format == ExportFormat::kSbft ? Rules::kSbft : domain.rules);
      ++count_;
      report_({record.id,
               options_.format == ExportFormat::kOpenDrive ? WriteAsam(record, road, domain)
               : options_.format == ExportFormat::kSbft    ? WriteSbft(record, road, domain)
                                                           : AddToSdc(record),
               record.notes});
    } catch (const UnbuildableRoad& error) {
      skipped.push_back(fmt::format("road {}: {}", Excerpt(record.id), error.what()));
    }
  }

  void Finish() const {
    if (count_ == 0) {
      throw InputError("{}: has no road to export. {}", options_.from.string(),
                       skipped.empty() ? "None failed; --all takes the passes too" : skipped[0]);
    }
    if (options_.format == ExportFormat::kSdc) WriteFileAtomically(SdcPath(), sdc_ + "\n]\n");
  }

  std::vector<std::string> skipped;

 private:
  [[nodiscard]] fs::path SdcPath() const { return options_.out / "sdc-test-data.json"; }

  [[nodiscard]] fs::path Write(const std::string& name, const std::string& text) const {
    WriteFileAtomically(options_.out / name, text, Durability::kKillOnly);
    return options_.out / name;
  }

  // Numbered, because an id may be no file name, or be repeated.
  [[nodiscard]] std::vector<fs::path> WriteAsam(const RoadRecord& record, const Road& road,
                                                const Domain& domain) const {
    const std::string stem = fmt::format("road-{:04}", count_);
    return {Write(stem + ".xodr", ToOpenDrive(road, domain.layout, record.id)),
            Write(stem + ".xosc", ToOpenScenario(road, domain, record.id, stem + ".xodr"))};
  }

  [[nodiscard]] std::vector<fs::path> WriteSbft(const RoadRecord& record, const Road& road,
                                                const Domain& domain) const {
    const std::string_view broken = BrokenRule(road, domain.Roads().bounds);
    Json test{{"id", count_},
              {"is_valid", broken.empty()},
              {"validation_message", broken},
              {"road_points", PointsToJson(record.points)},
              {"interpolated_points", PointsToJson({road.nodes().begin(), road.nodes().end()})},
              {"description", "Exported by skidpad from " + record.id}};
    if (record.width_m) test["road_width"] = *record.width_m;
    if (record.failed) test["test_outcome"] = *record.failed ? "FAIL" : "PASS";
    return {Write(fmt::format("test.{:04}.json", count_), ToText(test))};
  }

  std::vector<fs::path> AddToSdc(const RoadRecord& record) {
    Json test;
    test["_id"]["$oid"] = record.id;
    Json& info = test["meta_data"]["test_info"] = Json::object();
    if (record.failed) info["test_outcome"] = *record.failed ? "FAIL" : "PASS";
    if (record.duration_s) info["test_duration"] = *record.duration_s;
    for (const Vec2 point : record.points)
      test["road_points"].push_back({{"x", point.x}, {"y", point.y}});
    sdc_ += (sdc_.empty() ? "[\n" : ",\n") + ToText(test);
    return {SdcPath()};
  }

  const ExportOptions& options_;
  const std::function<void(const ExportedRoad&)>& report_;
  std::size_t count_ = 0;
  std::string sdc_;
};

}  // namespace

std::vector<std::string> ExportRoads(const ExportOptions& options,
                                     const std::function<void(const ExportedRoad&)>& report) {
  CheckFolderIsNew(options.out);
  Exporter exporter(options, report);
  if (IsRunFolder(options.from)) {
    FirstEntry(options.from);
    JournalReader journal(options.from);
    while (const std::optional<JournalEntry> entry = journal.Next()) {
      const Outcome& outcome = entry->outcome;
      if (outcome.IsFailure() || (options.all && outcome.verdict == Verdict::kPass)) {
        exporter.AddCase(fmt::format("{:06}", entry->index), entry->test, outcome,
                         fmt::format("{}, case {}", options.from.string(), entry->index));
      }
    }
  } else if (const std::vector<fs::path> files = CaseFilesIn(options.from); !files.empty()) {
    for (const fs::path& path : files) {
      const CaseFile file = ReadCaseFile(path);
      exporter.AddCase(path.stem().string(), file.test, file.outcome, path.string());
    }
  } else {
    const Domain domain = WithLayers({}, options.overrides);
    ReadRoads(options.from, [&](const RoadRecord& record) { exporter.AddRoad(record, domain); });
  }
  exporter.Finish();
  return std::move(exporter.skipped);
}

}  // namespace skidpad
