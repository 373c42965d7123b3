#include "skidpad/methods/roads/road_suite.h"

#include "skidpad/base/hash.h"
#include "skidpad/base/parallel.h"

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

Domain DomainFor(const RoadRecord& record, Domain domain) {
  domain.map_size_m = record.map_size_m.value_or(domain.map_size_m);
  return domain;
}

}  // namespace

RoadCheck CheckRoad(const RoadRecord& record, const Domain& domain) {
  if (!record.problem.empty()) return {record.problem};
  try {
    const Road road(record.points, domain.rules);
    return {std::string(BrokenRule(road, DomainFor(record, domain).Roads().bounds)),
            RoadCheck::Shape{road.nodes().size(), road.length_m(),
                             DirectionCoverage(road.nodes(), domain.rules),
                             MaxCurvature(road.nodes(), domain.rules)}};
  } catch (const UnbuildableRoad& error) {
    return {error.what()};
  }
}

void CheckRoads(const std::filesystem::path& roads, const Domain& domain, int threads,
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

void DriveRoads(const std::filesystem::path& roads, const Subject& subject, const Domain& domain,
                const SuiteOptions& options,
                const std::function<void(const RoadRecord&, const RoadResult&)>& report) {
  const auto drive = [&](const RoadRecord& record) -> RoadResult {
    if (!record.problem.empty()) return {Verdict::kInvalid, record.problem};
    return DriveRoad({InItsWorld(record.points, domain, options.seed), DomainFor(record, domain)},
                     subject, options.validate)
        .result;
  };
  ForEachRoad(roads, options.threads, drive, report);
}

}  // namespace skidpad
