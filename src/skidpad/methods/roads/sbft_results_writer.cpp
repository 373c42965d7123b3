#include "skidpad/methods/roads/sbft_results.h"

#include <chrono>
#include <nlohmann/json.hpp>

#include "skidpad/base/files.h"
#include "skidpad/base/text.h"
#include "skidpad/report/results_table.h"
#include "skidpad/road/road_files.h"
#include "skidpad/stats/summary.h"

namespace skidpad {
namespace {

namespace fs = std::filesystem;

constexpr double kRoadHeightM = -28;

Json ExecutionData(const RoadDrive& driven, const Domain& domain,
                   const std::vector<FeatureSample>& read) {
  const Car car = MakeCar(domain.car);
  Json records = Json::array();
  for (std::size_t i = 0; i < read.size(); ++i) {
    const DriveSample& sample = driven.drive.samples[i];
    const Vec2 forward = sample.state.pose.forward;
    const Vec2 velocity = Rotate({sample.state.speed_mps, sample.state.sideways_mps}, forward);
    const double brake = std::clamp(-sample.controls.pedal, 0.0, 1.0);
    const double throttle = std::clamp(sample.controls.pedal, 0.0, 1.0);
    const bool outside = sample.oob_share > domain.oob_tolerance;
    records.push_back({sample.time_s,
                       {read[i].position.x, read[i].position.y, kRoadHeightM},
                       {forward.x, forward.y, 0},
                       {velocity.x, velocity.y, 0},
                       read[i].steering_wheel_deg,
                       std::clamp(-sample.controls.steer_rad / car.max_steer_rad, -1.0, 1.0),
                       brake,
                       brake,
                       throttle,
                       throttle,
                       sample.state.speed_mps,
                       std::lround(ToKmh(Norm(velocity))),
                       outside,
                       outside ? 1 : 0,
                       outside ? sample.oob_share : 0,
                       read[i].lane_position_m,
                       sample.oob_share});
  }
  return records;
}

std::string OutcomeText(const RoadDrive& driven) {
  if (driven.result.verdict == Verdict::kError) return "Exhausted attempts";
  if (driven.drive.end == kFinished) return "Successful test";
  return driven.drive.end == kLeftLane ? "Car drove out of the lane skidpad"
                                       : "Car is not moving fast enough skidpad";
}

}  // namespace

Json SbftTestOf(const RoadTest& road, const RoadDrive& driven, const Domain& domain) {
  const bool valid = driven.result.verdict != Verdict::kInvalid;
  const std::span<const Vec2> nodes =
      driven.scene.road ? driven.scene.road->nodes() : std::span<const Vec2>();
  Json test{{"is_valid", valid},
            {"validation_message", valid ? "" : driven.result.reason},
            {"road_points", PointsToJson(road.points)},
            {"interpolated_points", PointsToJson({nodes.begin(), nodes.end()})}};
  if (valid) {
    const std::vector<FeatureSample> samples = FeatureSamples(
        driven.scene, MakeCar(domain.car), driven.drive, driven.drive.samples.size());
    const Features features = WholeDriveFeatures(*driven.scene.road, samples);
    test["test_outcome"] = NameOf(driven.result.verdict, kVerdictNames);
    test["description"] = OutcomeText(driven);
    test["execution_data"] = ExecutionData(driven, domain, samples);
    test["features"] = {{"DIR_COV", features.direction_coverage},
                        {"MAX_CURV", features.max_curvature}};
    if (samples.size() >= 3) {
      test["features"].update(
          {{"STD_SA", features.steering_std_deg},
           {"MEAN_LP", features.mean_lane_position_m},
           {"MAX_LP", std::ranges::max(Column(samples, &FeatureSample::lane_position_m))}});
    }
  }
  return test;
}

std::string OobStatsOf(const Repetition& repetition) {
  const auto left = std::ranges::count_if(repetition.departures, &Departure::towards_left);
  const Sparseness sparseness = repetition.sparseness.value_or(Sparseness{NAN, NAN});
  return fmt::format(
      "total_oob,left_oob,right_oob,avg_sparseness,stdev_sparseness\n"
      "{},{},{},{:.3f},{:3.0f}\n",
      repetition.departures.size(), left, std::ssize(repetition.departures) - left, sparseness.mean,
      sparseness.deviation);
}

SbftResultsWriter::SbftResultsWriter(fs::path folder, std::string executor, const Subject& subject,
                                     Domain domain)
    : folder_(std::move(folder)),
      executor_(std::move(executor)),
      subject_(subject),
      domain_(std::move(domain)) {}

void SbftResultsWriter::Add(const RoadTest& road) {
  const auto start = std::chrono::steady_clock::now();
  const RoadDrive driven = DriveRoad({road, domain_}, subject_);
  real_seconds_ += std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  simulated_seconds_ += driven.result.sim_seconds;
  ++verdicts_[static_cast<std::size_t>(driven.result.verdict)];
  Json test = SbftTestOf(road, driven, domain_);
  test["id"] = ++count_;
  ScoreSbftTest(test, folder_.string(), domain_.rules, keeper_);
  WriteFileAtomically(folder_ / fmt::format("test.{:04}.json", count_), ToText(test),
                      Durability::kKillOnly);
}

void SbftResultsWriter::Finish(const std::string& generator, const Repetition& repetition) const {
  const auto write = [&](std::string_view name, const std::string& text) {
    WriteFileAtomically(folder_ / name, text, Durability::kKillOnly);
  };
  const auto [passed, failed, invalid, errors] = verdicts_;
  write("generation_stats.csv",
        fmt::format("test_generated,test_valid,test_invalid,test_passed,test_failed,test_in_error,"
                    "real_time_generation,real_time_execution,simulated_time_execution\n"
                    "{},{},{},{},{},{},{},{},{}\n",
                    count_, count_ - invalid, invalid, passed, failed, errors,
                    repetition.generator_seconds, real_seconds_, simulated_seconds_));
  write("oob_stats.csv", OobStatsOf(keeper_.Result()));
  write(kDescriptionFile,
        CsvLine({"executor", "map_size", "oob_tolerance", "speed_limit", "module_name",
                 "class_name", "risk"}) +
            CsvLine({executor_, fmt::to_string(domain_.map_size_m),
                     fmt::to_string(domain_.oob_tolerance), fmt::to_string(domain_.speed_limit_kmh),
                     "skidpad", generator, subject_.model ? "" : fmt::to_string(domain_.risk)}));
}

}  // namespace skidpad
