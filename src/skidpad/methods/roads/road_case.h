#pragma once

#include <vector>

#include "skidpad/drivers/subject.h"
#include "skidpad/run/case.h"

namespace skidpad {

inline constexpr std::string_view kRoadKind = "road";

// A road and the world that it is driven in.
struct RoadTest {
  std::vector<Vec2> points;
  Conditions conditions;
};

struct RoadCase {
  RoadTest road;
  Domain settings;  // Its ranges are not used: the road has its own conditions.
};

Case ToCase(const RoadCase& test);
// `overrides` replace stored settings. Errors start with `where`.
RoadCase RoadCaseFrom(const Case& test, const std::string& where,
                      std::span<const Fields> overrides = {});

// The moment of a failure or, in a pass, the nearest that the car came to one.
struct CriticalMoment {
  double along_m = 0;
  double speed_mps = 0;
  bool towards_left = false;
  // In 1/m, left positive: the sharpest bend just there, and the sharpest the other way before it.
  double bend = 0;
  double bend_before = 0;
  // Where another stretch of the road is, if one passes close by just there or just ahead.
  std::optional<double> other_stretch_m;
  Features features;  // Of the 60 m around it.
};

// The competition's `oob_distance` over a drive, which its generators steer by.
struct LanePosition {
  double first_m = 0;
  double least_m = 0;
  double least_five_m = 0;  // The mean of the five least samples.
};

// Parts of a road whose least margins are noted apart.
inline constexpr std::array<std::string_view, 3> kStretchNames{"left bends", "right bends",
                                                               "straights"};

// An outcome, with its measures typed.
struct RoadResult {
  Verdict verdict = Verdict::kPass;
  std::string reason;
  bool excused = false;
  double max_oob_share = 0;
  double min_margin_m = 0;
  double sim_seconds = 0;
  CriticalMoment critical;
  LanePosition lane_position;
  std::array<std::optional<double>, kStretchNames.size()> margins_m;  // Of those that it drove.
  std::string trace;                                                  // A hash of the whole drive.
  bool unseen = false;  // It is excused because hazards hid the road.

  [[nodiscard]] bool WasDriven() const {
    return verdict == Verdict::kPass || verdict == Verdict::kFail;
  }
  [[nodiscard]] bool IsFailure() const { return verdict == Verdict::kFail && !excused; }
};

Outcome ToOutcome(const RoadResult& result);
RoadResult RoadResultFrom(const Outcome& outcome);

// A case, driven. `scene.road` is null if the road cannot be built.
struct RoadDrive {
  RoadResult result;
  Scene scene;
  Drive drive;
};

// Gives the verdict and the figures of the drive as a whole.
RoadDrive DriveRoad(const RoadCase& test, const Subject& subject, bool validate = true,
                    const std::function<void(DriveLoop&)>& onlooker = {});

// Adds the critical moment and the trace, and excuses a failure that a careful driver shares,
// or in which the road could not be seen.
RoadDrive ExamineRoad(const RoadCase& test, const Subject& subject,
                      const std::function<void(DriveLoop&)>& onlooker = {});

}  // namespace skidpad
