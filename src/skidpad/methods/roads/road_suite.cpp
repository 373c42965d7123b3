#include "skidpad/methods/roads/road_suite.h"

#include "skidpad/base/hash.h"
#include "skidpad/base/parallel.h"
#include "skidpad/road/polyline.h"
#include "skidpad/sim/recorded/recording.h"
#include "skidpad/sim/worlds/recorded.h"

namespace skidpad {
namespace {

template <class Work, class Report>
void ForEachRoad(const std::filesystem::path& roads, int threads, const Work& work,
                 const Report& report) {
  constexpr std::size_t kChunkRoads = 2048;
  constexpr std::size_t kChunkPoints = 1'000'000;
  std::vector<RoadRecord> waiting;
  std::size_t points = 0;
  const auto flush = [&] {
    const std::vector<RoadRecord> chunk = std::exchange(waiting, {});
    points = 0;
    ParallelStream(
        chunk.size(), threads, [&](std::size_t i) { return work(chunk[i]); },
        [&](std::size_t i, const auto& result) {
          report(chunk[i], result);
          return true;
        });
  };
  try {
    ReadRoads(roads, [&](RoadRecord record) {
      points += record.points.size();
      waiting.push_back(std::move(record));
      if (waiting.size() >= kChunkRoads || points >= kChunkPoints) flush();
    });
  } catch (const InputError&) {
    flush();  // The roads before a file's damaged end still run.
    throw;
  }
  flush();
}

std::string ProblemOf(const RoadRecord& record, Rules rules) {
  if (!record.problem.empty() || rules != Rules::kSbft || !record.was_tidied) return record.problem;
  return "Under the SBFT rules each point is [x, y], and neighbours must differ.";
}

// Map coordinates are too large for the renderer's single precision.
void BringNearOrigin(std::vector<Vec2>& points) {
  constexpr double kFarM = 10'000;
  if (points.empty() || Norm(points[0]) < kFarM) return;
  const Vec2 origin{std::round(points[0].x), std::round(points[0].y)};
  for (Vec2& point : points) point = point - origin;
}

}  // namespace

Domain SuiteDomain::For(const RoadRecord& record) const {
  const auto typed = [&](std::string_view key) {
    return std::ranges::any_of(flags, [&](const Fields& layer) { return layer.Has(key); });
  };
  Domain own = domain;
  const bool has_map =
      typed("map_size") || domain.rules == Rules::kSbft || domain.map_size_m != Domain().map_size_m;
  own.map_size_m = record.map_size_m.value_or(has_map ? domain.map_size_m : kNoMap);
  RoadLayout& layout = own.layout;
  if (record.width_m && *record.width_m != layout.width_m && !typed("road_width")) {
    layout.width_m = *record.width_m;
    if (!typed("lane_width")) layout.lane_width_m = own.LaneWidthFor(layout.width_m);
  }
  if (record.lane_width_m && !typed("lane_width")) layout.lane_width_m = *record.lane_width_m;
  layout.lane_width_m = std::min(layout.lane_width_m, layout.width_m);
  return own;
}

RoadCheck CheckRoad(const RoadRecord& record, const SuiteDomain& domain) {
  if (std::string problem = ProblemOf(record, domain.domain.rules); !problem.empty())
    return {std::move(problem)};
  try {
    const Domain own = domain.For(record);
    const Road road(record.points, own.rules);
    return {std::string(BrokenRule(road, own.Roads().bounds)),
            RoadCheck::Shape{road.nodes().size(), road.length_m(),
                             DirectionCoverage(road.nodes(), own.rules),
                             MaxCurvature(road.nodes(), own.rules)}};
  } catch (const UnbuildableRoad& error) {
    return {error.what()};
  }
}

void CheckRoads(const std::filesystem::path& roads, const SuiteDomain& domain, int threads,
                const std::function<void(const RoadRecord&, const RoadCheck&)>& report) {
  ForEachRoad(
      roads, threads, [&](const RoadRecord& record) { return CheckRoad(record, domain); }, report);
}

RoadTest InItsWorld(std::vector<Vec2> points, const Domain& domain, std::uint64_t seed) {
  Fingerprint shape;
  for (const Vec2 point : points) {
    shape.Add(point.x);
    shape.Add(point.y);
  }
  Rng rng(seed, "world", shape.value());
  return {std::move(points), domain.DrawConditions(rng)};
}

RoadCase CaseOfRoad(const RoadRecord& record, const SuiteDomain& domain, std::uint64_t seed) {
  RoadCase test{InItsWorld(record.points, domain.domain, seed), domain.For(record)};
  if (test.settings.map_size_m == kNoMap) BringNearOrigin(test.road.points);
  return test;
}

std::vector<RoadCase> RecordedStretches(const Domain& domain, std::uint64_t seed) {
  const std::shared_ptr<const StoredRecording> recording = domain.world->recording();
  std::vector<RoadCase> cases;
  for (const Recording::Stretch& stretch : recording->stretches) {
    RoadCase test{InItsWorld(stretch.points, domain, seed), domain};
    test.settings.world = OnStretch(*domain.world, cases.size());
    test.settings.layout = recording->layout;
    test.settings.rules = Rules::kDefault;
    const Vec2 corner = BoundsOf(stretch.points).high;
    test.settings.map_size_m = std::ceil(std::max(corner.x, corner.y)) + 50;
    cases.push_back(std::move(test));
  }
  return cases;
}

void DriveRoads(const std::filesystem::path& roads, const Subject& subject,
                std::span<const Fields> overrides, const SuiteOptions& options,
                const std::function<void(const RoadRecord&, const RoadResult&)>& report) {
  const SuiteDomain domain{subject.DomainWith(overrides), overrides};
  if (roads.empty()) {
    if (!domain.domain.world->recording)
      throw InputError("ROADS is required, unless --world names a recorded world");
    for (const Fields& layer : overrides) {
      for (const std::string_view key : {"road_width", "lane_width", "side", "rules", "map_size"}) {
        if (layer.Has(key))
          layer.Reject(
              key, "cannot change the recorded road. Give roads, to drive new ones in its look");
      }
    }
    const std::vector<RoadCase> cases = RecordedStretches(domain.domain, options.seed);
    return ParallelStream(
        cases.size(), options.threads,
        [&](std::size_t i) { return DriveRoad(cases[i], subject).result; },
        [&](std::size_t i, const RoadResult& result) {
          report({.id = fmt::format("stretch-{}", i + 1), .points = cases[i].road.points}, result);
          return true;
        });
  }
  const auto drive = [&](const RoadRecord& record) -> RoadResult {
    if (std::string problem = ProblemOf(record, domain.domain.rules); !problem.empty())
      return {Verdict::kInvalid, std::move(problem)};
    return DriveRoad(CaseOfRoad(record, domain, options.seed), subject, options.validate).result;
  };
  ForEachRoad(roads, options.threads, drive, report);
}

Json ToJson(const RoadRecord& record, const RoadResult& result) {
  const auto if_driven = [&](double value) { return result.WasDriven() ? Json(value) : Json(); };
  return {{"id", IdOf(record)},
          {"outcome", NameOf(result.verdict, kVerdictNames)},
          {"message", result.reason},
          {"max_oob_share", if_driven(result.max_oob_share)},
          {"min_margin_m", if_driven(result.min_margin_m)},
          {"sim_seconds", if_driven(result.sim_seconds)}};
}

}  // namespace skidpad
