#include "skidpad/workflows/ordinary_roads.h"

#include "skidpad/sim/lane_path.h"

namespace skidpad {

double MeanSpeedKmh(const Outcome& outcome) {
  const Interval along_m = LanePathIn(outcome.measures).along_m;
  return ToKmh((along_m.high - along_m.low) / std::max(RoadResultFrom(outcome).sim_seconds, 1e-3));
}

void OrdinaryRoads::Add(const JournalEntry& entry) {
  tally.Add(entry.outcome);
  const RoadResult result = RoadResultFrom(entry.outcome);
  if (CrossesLine(result)) ++crossings;
  if (!result.WasDriven() || result.reason == kLeftLane) return;
  speeds_kmh.push_back(MeanSpeedKmh(entry.outcome));
  if (!slowest || speeds_kmh.back() < MeanSpeedKmh(slowest->outcome)) slowest = entry;
}

OrdinaryRoads OrdinaryRoads::Of(const std::filesystem::path& run) {
  OrdinaryRoads roads;
  JournalReader journal(run);
  for (auto entry = journal.Next(); entry && entry->stage == kRandomStage; entry = journal.Next())
    roads.Add(*entry);
  return roads;
}

}  // namespace skidpad
