#pragma once

// Checks or drives every road of a file or folder. Roads are streamed, and results come in order.

#include <functional>

#include "skidpad/methods/roads/road_case.h"
#include "skidpad/road/road_files.h"

namespace skidpad {

// The settings for roads that come from a file.
struct SuiteDomain {
  Domain domain;
  std::span<const Fields> flags;  // Those of its layers that the user typed.

  // A road's own map size counts above all, and its own width above all but a flag. There is no map
  // unless the road, the user or the SBFT rules ask for one.
  [[nodiscard]] Domain For(const RoadRecord& record) const;
};

struct RoadCheck {
  std::string message;  // Empty if the road is valid.

  struct Shape {
    std::size_t node_count;
    double length_m;
    double direction_coverage;
    double max_curvature;
  };
  std::optional<Shape> shape;  // If it can be built.
};

RoadCheck CheckRoad(const RoadRecord& record, const SuiteDomain& domain);

void CheckRoads(const std::filesystem::path& roads, const SuiteDomain& domain, int threads,
                const std::function<void(const RoadRecord&, const RoadCheck&)>& report);

struct SuiteOptions {
  // With the road's points, it picks each road's world. The order of the roads does not matter.
  std::uint64_t seed = 1;
  int threads = 1;
  bool validate = true;
};

// The case that DriveRoads makes of the road.
RoadCase CaseOfRoad(const RoadRecord& record, const SuiteDomain& domain, std::uint64_t seed);
// Its road and conditions.
RoadTest InItsWorld(std::vector<Vec2> points, const Domain& domain, std::uint64_t seed);

// A case for each stretch of the domain's recorded road, which has its own width and lane.
std::vector<RoadCase> RecordedStretches(const Domain& domain, std::uint64_t seed);

// Without `roads`, those stretches.
void DriveRoads(const std::filesystem::path& roads, const Subject& subject,
                std::span<const Fields> overrides, const SuiteOptions& options,
                const std::function<void(const RoadRecord&, const RoadResult&)>& report);

// As `drive --json` prints it.
Json ToJson(const RoadRecord& record, const RoadResult& result);

}  // namespace skidpad
