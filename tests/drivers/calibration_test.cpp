#include <set>

#include "skidpad/drivers/calibration.h"
#include "support/support.h"

namespace skidpad {
namespace {

RecordingSet RecordingsOf(const PlannerTuning& tuning, std::uint64_t seed) {
  RecordingSet set{.domain = {.speed_limit_kmh = 120, .risk = 1.3}};
  for (Rng rng(seed); set.recordings.size() < 40;) {
    RecordedDrive& recording =
        set.recordings.emplace_back(std::make_shared<Road>(RandomRoad({}, rng)));
    const Drive drive = DriveRegardless(tuning, recording.road, set.domain);
    recording.failed = drive.MaxOobShare() > set.domain.oob_tolerance;
    for (std::size_t i = 20; i < drive.samples.size() && drive.samples[i].oob_share < 1; i += 5) {
      const DriveSample& sample = drive.samples[i];
      recording.path.push_back({sample.place.along_m, sample.place.left_m, sample.state.speed_mps});
    }
  }
  return set;
}

TEST(Calibration, RecoversAnotherPlannerOnUnseenRoads) {
  PlannerTuning other = BundledPlannerTuning();
  other.cornering_share *= 0.6;
  other.line_shift_m = 0.5;
  const std::array unseen{RecordingsOf(other, 2)};
  const PlannerTuning fitted =
      CalibratePlanner(std::array{RecordingsOf(other, 1)}, {.roads_a_set = 12, .step = 0.1});
  const Fidelity before = MeasureFidelity(unseen, BundledPlannerTuning(), 1)[0];
  const Fidelity after = MeasureFidelity(unseen, fitted, 1)[0];
  EXPECT_LT(*after.lateral_error_m, *before.lateral_error_m / 2);
  EXPECT_LT(*after.speed_error_mps, *before.speed_error_mps / 2);
  EXPECT_EQ(MeasureFidelity(unseen, other, 1)[0].agreement, 1);
}

TEST(Calibration, RoadsDrivenTogetherGoAsEachAloneWithTheSamePeakShare) {
  for (const Rules rules : {Rules::kDefault, Rules::kSbft}) {
    const Domain domain{.speed_limit_kmh = 120, .risk = 1.6};
    std::vector<std::shared_ptr<const Road>> roads{
        std::make_shared<Road>(StraightPoints(4), rules)};
    for (Rng rng(3); roads.size() < 40;)
      roads.push_back(std::make_shared<Road>(RandomRoad({}, rng).points(), rules));
    std::set<std::size_t> driven;
    std::set<double> peaks;
    DriveAllRegardless(
        BundledPlannerTuning(), roads, domain, [&](std::size_t i, const Drive& drive) {
          const Drive alone = DriveRegardless(BundledPlannerTuning(), roads[i], domain);
          EXPECT_EQ(drive.TraceHash(), alone.TraceHash());
          EXPECT_EQ(drive.MaxOobShare(), alone.MaxOobShare());
          driven.insert(i);
          peaks.insert(drive.MaxOobShare());
        });
    EXPECT_EQ(driven.size(), roads.size());
    EXPECT_GT(peaks.size(), 5);
  }
}

TEST(PlannerFile, OfVersionOneKeepsItsTextAndHasNoLaterKey) {
  const std::string text = ToText(PlannerNamed("planner-1"));
  EXPECT_THAT(text, AllOf(testing::StartsWith("format_version = 1\n"),
                          testing::EndsWith("min_look_ahead_m = 2.5\n")));
  EXPECT_THAT(InputErrorOf([&] { ParsePlannerTuning(text + "short_cut = 1", "old.toml"); }),
              HasSubstr("short_cut"));
}

TEST(PlannerFile, RoundTripsAndNamesAFault) {
  const std::string text = ToText(BundledPlannerTuning());
  EXPECT_EQ(ParsePlannerTuning(text, "mine.toml"), BundledPlannerTuning());
  EXPECT_THAT(InputErrorOf([&] { ParsePlannerTuning(text + "look_ahead = 1", "mine.toml"); }),
              AllOf(HasSubstr("mine.toml"), HasSubstr("look_ahead_s")));
  EXPECT_THAT(InputErrorOf([] { ParsePlannerTuning("[camera]", "card.toml"); }),
              HasSubstr("name the model itself"));
}

}  // namespace
}  // namespace skidpad
