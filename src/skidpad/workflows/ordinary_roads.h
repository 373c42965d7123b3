#pragma once

#include "skidpad/methods/roads/road_case.h"
#include "skidpad/report/summary.h"

namespace skidpad {

inline constexpr std::string_view kBillboardStage = "billboards";
inline constexpr std::string_view kRecordedStage = "recorded-road";
inline constexpr std::string_view kSearchStage = "elites";

// With no failure among so many, under a tenth of all roads fail, with 95% confidence.
inline constexpr std::size_t kLeastOrdinaryRoads = 30;

// Over the part of the road that it drove.
double MeanSpeedKmh(const Outcome& outcome);

// A pass during which the body was partly outside its lane.
inline bool CrossesLine(const RoadResult& result) {
  return result.verdict == Verdict::kPass && result.min_margin_m < 0;
}

// How a model did on roads that nothing chose for it.
struct OrdinaryRoads {
  Tally tally;
  std::size_t crossings = 0;
  std::vector<double> speeds_kmh;  // Of drives that stayed in their lane.
  std::optional<JournalEntry> slowest;

  void Add(const JournalEntry& entry);
  static OrdinaryRoads Of(const std::filesystem::path& run);
};

}  // namespace skidpad
