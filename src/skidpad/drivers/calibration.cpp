#include "skidpad/drivers/calibration.h"

#include <ranges>
#include "skidpad/base/order.h"
#include "skidpad/base/parallel.h"
#include "skidpad/search/evolution_strategy.h"
#include "skidpad/sim/blind_drives.h"
#include "skidpad/stats/classification.h"
#include "skidpad/stats/summary.h"

namespace skidpad {
namespace {

struct Comparison {
  bool recorded_failure = false;
  bool failed = false;
  bool cut_inside = false;
  bool towards_left = false;
  double departure_m = 0;  // Of the body's outermost point, beyond the lane's edge.
  double excess_m = 0;     // How much further out the car went than the tolerance allows.
  std::array<double, 2> side_excess_m{-1e9, -1e9};  // About that, to the left and to the right.
  std::optional<double> lateral_error_m;
  std::optional<double> speed_error_mps;
};

void ComparePaths(const std::vector<PathPoint>& path, const Drive& drive, Comparison& comparison) {
  std::vector<double> lateral;
  std::vector<double> speed;
  auto sample = drive.samples.begin();
  for (const PathPoint& point : path) {
    while (sample != drive.samples.end() && sample->place.along_m < point.along_m) ++sample;
    if (sample == drive.samples.end()) break;
    lateral.push_back(std::abs(sample->place.left_m - point.left_m));
    if (point.speed_mps) speed.push_back(std::abs(sample->state.speed_mps - *point.speed_mps));
  }
  if (!lateral.empty()) comparison.lateral_error_m = Mean(lateral);
  if (!speed.empty()) comparison.speed_error_mps = Mean(speed);
}

DriveSettings Regardless(const Domain& domain) {
  DriveSettings settings = domain.Driving();
  settings.oob_tolerance = 1;
  settings.jitter = 0;
  return settings;
}

Comparison Compare(const Drive& drive, const RecordedDrive& recording, const Domain& domain) {
  const auto offset_m = [&](const DriveSample& sample) {
    return sample.place.left_m - domain.layout.lane_centre_left_m();
  };
  const auto outside = std::ranges::find_if(drive.samples, [&](const DriveSample& sample) {
    return sample.oob_share > domain.oob_tolerance;
  });
  Comparison comparison{.recorded_failure = recording.failed,
                        .failed = outside != drive.samples.end() || drive.end != kFinished,
                        .departure_m = -drive.MinMarginM()};
  if (outside != drive.samples.end()) {
    comparison.towards_left = offset_m(*outside) > 0;
    comparison.cut_inside =
        offset_m(*outside) * recording.road->CurvatureAt(outside->place.along_m - 5, 10) > 0;
  }
  comparison.excess_m = ExcessM(drive, domain);
  const Footprint body = MakeCar(domain.car).body;
  const double allowed_m =
      domain.layout.lane_width_m / 2 + (domain.oob_tolerance - 0.5) * (body.left_m + body.right_m);
  for (const DriveSample& sample : drive.samples) {
    auto& [left_m, right_m] = comparison.side_excess_m;
    left_m = std::max(left_m, offset_m(sample) - allowed_m);
    right_m = std::max(right_m, -offset_m(sample) - allowed_m);
  }
  ComparePaths(recording.path, drive, comparison);
  return comparison;
}

Comparison Compare(const PlannerTuning& tuning, const RecordedDrive& recording,
                   const Domain& domain) {
  return Compare(DriveRegardless(tuning, recording.road, domain), recording, domain);
}

std::vector<double> Known(const std::vector<Comparison>& comparisons,
                          std::optional<double> Comparison::* error, double cap = 1e9) {
  std::vector<double> known;
  for (const Comparison& comparison : comparisons) {
    if (comparison.*error) known.push_back(std::min(cap, *(comparison.*error)));
  }
  return known;
}

// How often a set's recorded drives fail.
struct FailureRates {
  explicit FailureRates(const RecordingSet& set)
      : all(Mean(Column(set.recordings, &RecordedDrive::failed))) {
    constexpr std::size_t kLeastPaths = 20;
    std::vector<double> to_left;
    for (const RecordedDrive& one : set.recordings) {
      if (one.failed && !one.path.empty())
        to_left.push_back(one.path.back().left_m > set.domain.layout.lane_centre_left_m() ? 1 : 0);
    }
    if (to_left.size() >= kLeastPaths) by_side = {all * Mean(to_left), all * (1 - Mean(to_left))};
  }

  double all;
  std::vector<double> by_side;  // Left and right, if enough failures have a path.
};

// `trust` is the weight of the planner's verdict against the set's rate.
double LogLoss(const std::vector<Comparison>& comparisons, double failure_rate, double trust) {
  return Mean(Column(comparisons, [&](const Comparison& one) {
    const double chance =
        std::lerp(std::clamp(failure_rate, 0.01, 0.99), Sigmoid(one.excess_m / 0.3), trust);
    return -std::log(one.recorded_failure ? chance : 1 - chance);
  }));
}

// Where failures are rare and hard to foresee, the log loss is best served by never failing.
// So there the planner should also fail on the recorded share of the roads, and on each side.
double RateCost(const std::vector<Comparison>& comparisons, const FailureRates& rates) {
  const double miss_m = Quantile(Column(comparisons, &Comparison::excess_m), 1 - rates.all);
  double squared_m2 = miss_m * miss_m;
  for (std::size_t side = 0; side < rates.by_side.size(); ++side) {
    const auto excess_m = [&](const Comparison& one) { return one.side_excess_m[side]; };
    squared_m2 += std::pow(Quantile(Column(comparisons, excess_m), 1 - rates.by_side[side]), 2);
  }
  return std::pow(1 - 2 * rates.all, 2) * squared_m2;
}

double Cost(const std::vector<Comparison>& comparisons, const FailureRates& rates) {
  // In some sets the verdicts follow from little in the road, and in none from the road alone.
  const double log_loss =
      std::min(LogLoss(comparisons, rates.all, 0.9), LogLoss(comparisons, rates.all, 0.2));
  return log_loss + 0.7 * RateCost(comparisons, rates) +
         1.1 * Mean(Known(comparisons, &Comparison::lateral_error_m, 1.5)) +
         0.15 * Mean(Known(comparisons, &Comparison::speed_error_mps));
}

auto FittedParameters() {
  return PlannerParameters() | std::views::filter(&PlannerParameter::is_fitted);
}

// Each parameter's range is 0 to 1 for the search.
PlannerTuning TuningAt(const std::vector<double>& point, PlannerTuning tuning) {
  auto share = point.begin();
  for (const PlannerParameter& parameter : FittedParameters()) {
    const double value =
        std::lerp(parameter.range.low, parameter.range.high, std::clamp(*share++, 0.0, 1.0));
    tuning.*parameter.value = std::round(value * 1000) / 1000;
  }
  return tuning;
}

std::vector<double> PointOf(const PlannerTuning& tuning) {
  std::vector<double> point;
  for (const PlannerParameter& parameter : FittedParameters()) {
    point.push_back((tuning.*parameter.value - parameter.range.low) /
                    (parameter.range.high - parameter.range.low));
  }
  return point;
}

Fidelity FidelityOf(const std::vector<Comparison>& comparisons) {
  Fidelity fidelity{.roads = comparisons.size()};
  std::vector<bool> verdicts;
  for (const Comparison& one : comparisons) {
    verdicts.push_back(one.recorded_failure);
    fidelity.recorded_failures += one.recorded_failure ? 1 : 0;
    fidelity.failures += one.failed ? 1 : 0;
    fidelity.left_failures += one.towards_left ? 1 : 0;
    fidelity.inside_failures += one.cut_inside ? 1 : 0;
  }
  fidelity.auc = AreaUnderRoc(Column(comparisons, &Comparison::departure_m), verdicts);
  fidelity.agreement = Mean(Column(
      comparisons, [](const Comparison& one) { return one.failed == one.recorded_failure; }));
  const std::vector<double> lateral = Known(comparisons, &Comparison::lateral_error_m);
  const std::vector<double> speed = Known(comparisons, &Comparison::speed_error_mps);
  fidelity.paths = lateral.size();
  if (!lateral.empty()) fidelity.lateral_error_m = Mean(lateral);
  if (!speed.empty()) fidelity.speed_error_mps = Mean(speed);
  return fidelity;
}

}  // namespace

Drive DriveRegardless(const PlannerTuning& tuning, std::shared_ptr<const Road> road,
                      const Domain& domain) {
  return RunDrive({std::move(road), domain.layout}, Regardless(domain), *MakePlanner(tuning));
}

void DriveAllRegardless(const PlannerTuning& tuning,
                        std::span<const std::shared_ptr<const Road>> roads, const Domain& domain,
                        const std::function<void(std::size_t road, const Drive&)>& take) {
  DriveSettings settings = Regardless(domain);
  settings.only_peak_share = true;
  RunBlindDrives(roads, domain.layout, settings, [&] { return MakePlanner(tuning); }, take);
}

double ExcessM(const Drive& drive, const Domain& domain) {
  const double departure_m = -drive.MinMarginM();
  const Footprint body = MakeCar(domain.car).body;
  const double width_m = body.left_m + body.right_m;
  const double share = drive.MaxOobShare();
  // The share stops at 0 and 1, and the departure carries on from there.
  const double outside_m =
      share == 0
          ? departure_m
          : share * width_m + (share > 0.999 ? std::max(0.0, departure_m - width_m - 0.4) : 0);
  return outside_m - domain.oob_tolerance * width_m;
}

PlannerTuning CalibratePlanner(std::span<const RecordingSet> sets,
                               const CalibrationOptions& options) {
  Rng rng(options.seed, "calibration");
  std::vector<double> result = PointOf(options.start);
  EvolutionStrategy strategy(result, options.step, options.population);
  const std::vector<FailureRates> failure_rates(sets.begin(), sets.end());
  const double heaviest = std::ranges::max(Column(sets, &RecordingSet::weight));
  for (int generation = 0; generation < options.generations; ++generation) {
    std::vector<std::vector<std::size_t>> drawn;
    for (const RecordingSet& set : sets) {
      const double share = set.weight > 0 ? std::sqrt(set.weight / heaviest) : 0;
      drawn.push_back(rng.Permutation(set.recordings.size()));
      drawn.back().resize(std::min(
          drawn.back().size(),
          static_cast<std::size_t>(std::ceil(share * static_cast<double>(options.roads_a_set)))));
    }
    const std::vector<std::vector<double>> points = strategy.Ask(rng);
    strategy.Tell(ParallelMap(points.size(), options.threads, [&](std::size_t candidate) {
      const PlannerTuning tuning = TuningAt(points[candidate], options.start);
      double cost = 0;
      for (const double value : points[candidate])
        cost += std::pow(value - std::clamp(value, 0.0, 1.0), 2);
      for (std::size_t i = 0; i < sets.size(); ++i) {
        std::vector<std::shared_ptr<const Road>> roads;
        for (const std::size_t road : drawn[i]) roads.push_back(sets[i].recordings[road].road);
        std::vector<Comparison> comparisons(roads.size());
        DriveAllRegardless(tuning, roads, sets[i].domain, [&](std::size_t k, const Drive& drive) {
          comparisons[k] = Compare(drive, sets[i].recordings[drawn[i][k]], sets[i].domain);
        });
        cost += sets[i].weight * Cost(comparisons, failure_rates[i]);
      }
      return cost;
    }));
    // The mean wanders with each draw of roads, so the last third of its way is averaged.
    const double share = 1.0 / std::max(1, generation + 1 - options.generations * 2 / 3);
    for (std::size_t i = 0; i < result.size(); ++i)
      result[i] = std::lerp(result[i], strategy.mean()[i], share);
    if (options.on_generation) options.on_generation();
  }
  return TuningAt(result, options.start);
}

std::vector<Fidelity> MeasureFidelity(std::span<const RecordingSet> sets,
                                      const PlannerTuning& tuning, int threads) {
  std::vector<Fidelity> fidelities;
  for (const RecordingSet& set : sets) {
    fidelities.push_back(FidelityOf(ParallelMap(set.recordings.size(), threads, [&](std::size_t i) {
      return Compare(tuning, set.recordings[i], set.domain);
    })));
  }
  return fidelities;
}

std::vector<Fidelity> CrossValidatePlanner(std::span<const RecordingSet> sets,
                                           const CalibrationOptions& options, int folds) {
  Rng rng(options.seed, "folds");
  std::vector<std::vector<int>> fold_of;
  fold_of.reserve(sets.size());
  for (const RecordingSet& set : sets) {
    std::vector<bool> verdicts;
    verdicts.reserve(set.recordings.size());
    for (const RecordedDrive& recording : set.recordings) verdicts.push_back(recording.failed);
    fold_of.push_back(StratifiedFolds(verdicts, folds, rng));
  }
  std::vector<std::vector<Comparison>> comparisons(sets.size());
  for (int fold = 0; fold < folds; ++fold) {
    std::vector<RecordingSet> others;
    for (std::size_t i = 0; i < sets.size(); ++i) {
      others.push_back({sets[i].name, sets[i].domain, sets[i].weight});
      for (std::size_t k = 0; k < fold_of[i].size(); ++k) {
        if (fold_of[i][k] != fold) others[i].recordings.push_back(sets[i].recordings[k]);
      }
    }
    const PlannerTuning tuning = CalibratePlanner(others, options);
    for (std::size_t i = 0; i < sets.size(); ++i) {
      for (std::size_t k = 0; k < fold_of[i].size(); ++k) {
        if (fold_of[i][k] == fold)
          comparisons[i].push_back(Compare(tuning, sets[i].recordings[k], sets[i].domain));
      }
    }
  }
  std::vector<Fidelity> fidelities(sets.size());
  std::ranges::transform(comparisons, fidelities.begin(), FidelityOf);
  return fidelities;
}

}  // namespace skidpad
