#include "skidpad/workflows/flips.h"

#include "skidpad/methods/billboard/billboard_case.h"
#include "skidpad/methods/roads/road_case.h"

namespace skidpad {

bool FlipsByFar(const Case& test, const Outcome& pass, const Outcome& failure, bool was_searched) {
  if (test.kind == billboard::kBillboardKind)
    return std::abs(billboard::ScoresOf(failure).adot_m - billboard::ScoresOf(pass).adot_m) > 0.3;
  if (test.kind != kRoadKind) return true;
  const RoadResult passed = RoadResultFrom(pass);
  const RoadResult failed = RoadResultFrom(failure);
  if (failed.reason != NameOf(DriveEnd::kLeftLane, kDriveEndNames)) return true;
  return passed.min_margin_m - failed.min_margin_m > 0.1 &&
         (was_searched
              ? passed.min_margin_m >= 0
              : passed.max_oob_share <= RoadCaseFrom(test, "case").settings.oob_tolerance / 2);
}

std::vector<Case> FromNearbyStarts(const Case& test) {
  std::vector<Case> cases;
  for (const int step : {1, 2, 3}) {
    if (test.kind == billboard::kBillboardKind) cases.emplace_back(test).seed += step;
    if (test.kind != kRoadKind) continue;
    RoadCase road = RoadCaseFrom(test, "case");
    road.settings.jitter += (road.settings.jitter < 0.9 ? 0.3 : -0.3) * step;
    cases.push_back(ToCase(road));
  }
  return cases;
}

}  // namespace skidpad
