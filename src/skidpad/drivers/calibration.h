#pragma once

// Fits the planner to the verdicts and paths of another simulator's driver.

#include <functional>

#include "skidpad/drivers/planner.h"
#include "skidpad/drivers/recordings.h"

namespace skidpad {

struct CalibrationOptions {
  PlannerTuning start = BundledPlannerTuning();
  int generations = 120;
  int population = 16;
  std::size_t roads_a_set = 160;  // That a generation drives, of the heaviest set.
  double step = 0.08;             // At first, as a share of each parameter's range.
  std::uint64_t seed = 1;
  int threads = 1;
  std::function<void()> on_generation;
};

PlannerTuning CalibratePlanner(std::span<const RecordingSet> sets,
                               const CalibrationOptions& options);

// The planner's drive of a road, continued past any departure.
Drive DriveRegardless(const PlannerTuning& tuning, std::shared_ptr<const Road> road,
                      const Domain& domain);

// The same for many roads, in any order. Of the shares outside the lane only the highest is right.
void DriveAllRegardless(const PlannerTuning& tuning,
                        std::span<const std::shared_ptr<const Road>> roads, const Domain& domain,
                        const std::function<void(std::size_t road, const Drive&)>& take);

// How much further out of its lane the car went than the tolerance allows.
double ExcessM(const Drive& drive, const Domain& domain);

// How well the planner reproduces one set.
struct Fidelity {
  std::size_t roads = 0;
  std::size_t recorded_failures = 0;
  std::size_t failures = 0;
  std::size_t inside_failures = 0;  // Of those, the ones towards the inside of a bend.
  std::size_t left_failures = 0;
  std::optional<double> auc;  // Of the peak departure, for the recorded verdict.
  double agreement = 0;
  std::size_t paths = 0;
  // The mean over the paths of each one's mean difference.
  std::optional<double> lateral_error_m;
  std::optional<double> speed_error_mps;
};

std::vector<Fidelity> MeasureFidelity(std::span<const RecordingSet> sets,
                                      const PlannerTuning& tuning, int threads);

// The same, with each road driven by a planner that was fitted to the other folds only.
std::vector<Fidelity> CrossValidatePlanner(std::span<const RecordingSet> sets,
                                           const CalibrationOptions& options, int folds);

}  // namespace skidpad
