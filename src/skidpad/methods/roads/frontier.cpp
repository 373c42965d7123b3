#include "skidpad/methods/roads/frontier.h"

#include "skidpad/base/parallel.h"
#include "skidpad/methods/roads/road_runner.h"
#include "skidpad/run/run_folder.h"

namespace skidpad {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kFrontierFile = "frontier.json";
constexpr std::size_t kMostPairs = 8;
constexpr int kHalvings = 6;

std::vector<JournalEntry> FirstOfEachShape(const fs::path& run) {
  std::vector<JournalEntry> firsts;
  DistinctShapes shapes;
  JournalReader journal(run);
  for (auto entry = journal.Next(); entry && firsts.size() < kMostPairs; entry = journal.Next()) {
    const RoadResult result = RoadResultFrom(entry->outcome);
    if (result.reason != kLeftLane) continue;
    const RoadCase test = RoadCaseFrom(entry->test, run.string());
    if (shapes.Offer({Road(test.road.points, test.settings.rules), result.critical.along_m}))
      firsts.push_back(*entry);
  }
  return firsts;
}

// With every turn times `share`. It starts in the middle of a map that holds it even if straight.
RoadCase WithBendsEased(RoadCase test, double share) {
  const Road road(test.road.points, test.settings.rules);
  const int steps = std::clamp(static_cast<int>(road.length_m() / 3), 3, 400);
  const auto at = [&](int step) { return road.PoseAt(road.length_m() * step / steps).origin; };
  const double middle_m = std::ceil(road.length_m()) + 50;
  test.settings.map_size_m = 2 * middle_m;
  test.road.points = {{middle_m, middle_m}};
  Vec2 before = at(1) - at(0);
  double heading_rad = Angle(before);
  for (int step = 0; step < steps; ++step) {
    const Vec2 chord = at(step + 1) - at(step);
    heading_rad += share * std::atan2(Cross(before, chord), Dot(before, chord));
    test.road.points.push_back(test.road.points.back() + Direction(heading_rad) * Norm(chord));
    before = chord;
  }
  return test;
}

Road RoadOf(const Case& test) {
  RoadCase read = RoadCaseFrom(test, "case");
  return Road(std::move(read.road.points), read.settings.rules);
}

std::optional<FrontierPair> PairFrom(const JournalEntry& entry, const fs::path& run,
                                     const Subject& subject) {
  const RoadCase original = RoadCaseFrom(entry.test, run.string());
  CaseFile failing{entry.test, entry.outcome, ToJson(subject)};
  std::optional<CaseFile> passing;
  Interval shares{0, 1};
  for (int halving = 0; halving < kHalvings; ++halving) {
    const double share = (shares.low + shares.high) / 2;
    const Case test = ToCase(WithBendsEased(original, share));
    const CaseFile tried{test, RoadRunner(subject).Run(test), failing.subject};
    if (tried.outcome.verdict == Verdict::kPass) {
      passing = tried;
      shares.low = share;
    } else if (tried.outcome.verdict == Verdict::kFail) {
      failing = tried;
      shares.high = share;
    } else {
      return std::nullopt;
    }
  }
  if (!passing) return std::nullopt;
  fs::create_directories(run / "frontier");
  const std::string stem = (run / "frontier" / fmt::format("{:06}", entry.index)).string();
  WriteFileAtomically(stem + "-pass.json", ToText(*passing));
  WriteFileAtomically(stem + "-fail.json", ToText(failing));
  const double along_m = RoadResultFrom(failing.outcome).critical.along_m;
  const Road road = RoadOf(failing.test);
  double sharpest = 1e-4;
  for (int metre = -30; metre <= 30; ++metre) {
    const double place_m = std::clamp(along_m + metre, 0.0, road.length_m());
    sharpest = std::max(sharpest, std::abs(road.CurvatureAt(place_m, 3)));
  }
  return FrontierPair{entry.index, 1 / sharpest,
                      RoadShape(road, along_m).DistanceM({RoadOf(passing->test), along_m})};
}

}  // namespace

std::vector<FrontierPair> FindFrontier(const fs::path& run, const Subject& subject, int threads) {
  const std::vector<JournalEntry> firsts = FirstOfEachShape(run);
  std::vector<FrontierPair> pairs;
  Json stored = Json::array();
  for (const std::optional<FrontierPair>& pair :
       ParallelMap(firsts.size(), threads,
                   [&](std::size_t i) { return PairFrom(firsts[i], run, subject); })) {
    if (!pair) continue;
    pairs.push_back(*pair);
    stored.push_back(
        {{"index", pair->index}, {"radius_m", pair->radius_m}, {"apart_m", pair->apart_m}});
  }
  WriteRunFile(run, kFrontierFile, {{"pairs", stored}});
  return pairs;
}

std::optional<std::vector<FrontierPair>> ReadFrontier(const fs::path& run) {
  const std::optional<Json> stored = ReadRunFile(run, kFrontierFile);
  if (!stored) return std::nullopt;
  std::vector<FrontierPair> pairs;
  for (const Fields& pair : Fields(*stored, (run / kFrontierFile).string(), {"pairs"})
                                .Tables("pairs", {"index", "radius_m", "apart_m"})) {
    pairs.push_back({pair.Unsigned("index"), pair.Number("radius_m", kAnyNumber),
                     pair.Number("apart_m", kAnyNumber)});
  }
  return pairs;
}

}  // namespace skidpad
